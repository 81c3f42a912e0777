# How tests/run tells whether a tool is installed. A tool is a program, or PROGRAM:PART.

# at_least WANTED FOUND, for versions.
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$1" ]; }

is_installed() {
    local part=${1#*:}
    case $1 in
        cargo) cargo --version ;; # rustup's cargo is there even with no toolchain.
        cargo:*) cargo "$part" --version ;;
        rust:*) ls "$(rustc --print target-libdir --target "$part")"/libstd-* ;;
        cmake:*) at_least "$part" "$(cmake --version | sed -n 's/^cmake version //p')" ;;
        pkg-config:*) pkg-config --exists "$part" ;;
        python:venv) python3 -c 'import ensurepip, venv' ;;
        python:*) at_least "$part" "$(python3 --version | sed 's/^Python //')" ;;
        R:compiler) $(R CMD config CC) --version ;;
        R:*) Rscript -e "loadNamespace('$part')" ;;
        mkoctfile) mkoctfile --version ;;
        ffmpeg.exe) [ -f "${REPSEL_WINDOWS_FFMPEG-}/ffmpeg.exe" ] ;;
        ffmpeg:*) ffmpeg -encoders | grep " $part " ;;
        suite:*) [ -x "$scratch/$part/load_models" ] ;;
        *) command -v "$1" ;;
    esac
}

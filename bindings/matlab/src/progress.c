// The progress bar and Ctrl-C. The callback runs above Rust frames, so it only reads a flag and
// prints: it evaluates nothing in the host.

#include <stdio.h>
#include <time.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>
#define isatty _isatty
#else
#include <unistd.h>
#endif

#include "gateway.h"

#ifdef HAVE_OCTAVE
#include <signal.h>
extern volatile sig_atomic_t octave_interrupt_state;
#define IS_INTERRUPTED() (octave_interrupt_state > 0)
// Octave's own printing goes through its pager, which may throw.
#define PRINT(text) (fputs(text, stderr), fflush(stderr))
#define ASK_FOR_DESKTOP() call_host("isguirunning", NULL)
#else
// This function of libut is undocumented, but MATLAB has no other way.
#ifdef _WIN32
// MATLAB has no import library of it for MinGW.
static bool utIsInterruptPending(void) {
    HMODULE libut = GetModuleHandleA("libut.dll");
    FARPROC found = libut ? GetProcAddress(libut, "utIsInterruptPending") : NULL;
    return found && ((bool (*)(void))(void (*)(void))found)();
}
#else
extern bool utIsInterruptPending(void);
#endif
#define IS_INTERRUPTED() utIsInterruptPending()
#define PRINT(text) mexPrintf("%s", text)
#define ASK_FOR_DESKTOP() call_host("usejava", mxCreateString("desktop"))
#endif

enum { BAR_WIDTH = 30, LINE_WIDTH = 72 };
// The clock ticks in seconds, so the bar comes after one to two.
static const double DELAY = 2;

static enum { NEVER, IF_LONG, ALWAYS } showing;
static time_t start;
static bool is_drawn;

static bool is_interactive(void) {
    static bool has_asked, has_desktop;
    if (!has_asked) {
        has_desktop = mxIsLogicalScalarTrue(ASK_FOR_DESKTOP());
        has_asked = true;
    }
    return has_desktop || isatty(2);
}

// By backspaces, because MATLAB's command window takes a carriage return for a new line.
static void rewind_line(void) {
    char backspaces[LINE_WIDTH + 1] = "";
    memset(backspaces, '\b', LINE_WIDTH);
    PRINT(backspaces);
}

static void draw(const char *text) {
    char line[LINE_WIDTH + 1];
    snprintf(line, sizeof line, "%-*.*s", LINE_WIDTH, LINE_WIDTH, text);
    if (is_drawn) rewind_line();
    PRINT(line);
    is_drawn = true;
}

void erase_bar(void) {
    if (!is_drawn) return;
    draw("");
    rewind_line();
    is_drawn = false;
}

static int hear(void *context, const char *stage, double fraction) {
    (void)context;
    if (IS_INTERRUPTED()) return 1;
    if (showing == ALWAYS || (showing == IF_LONG && difftime(time(NULL), start) >= DELAY)) {
        char bar[BAR_WIDTH + 1] = "", text[2 * LINE_WIDTH];
        memset(bar, '#', (size_t)(fraction * BAR_WIDTH + 0.5));
        snprintf(text, sizeof text, "repsel [%-*s] %3.0f%% %s", BAR_WIDTH, bar, 100 * fraction,
                 stage);
        draw(text);
    }
    return 0;
}

void watch(repsel_options *options, const mxArray *bar) {
    if (!bar) {
        showing = is_interactive() ? IF_LONG : NEVER;
    } else if ((mxIsLogical(bar) || mxIsNumeric(bar)) && mxGetNumberOfElements(bar) == 1) {
        showing = mxGetScalar(bar) != 0 ? ALWAYS : NEVER;
    } else {
        fail(REPSEL_INVALID_OPTION, "option 'progress' must be true or false");
    }
    start = time(NULL);
    check(repsel_options_set_progress(options, hear, NULL));
}

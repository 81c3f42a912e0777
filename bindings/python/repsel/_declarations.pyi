# The module itself is compiled from repsel.h when the wheel is built.
from typing import Any

ffi: Any

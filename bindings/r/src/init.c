#include "glue.h"

#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define ENTRY(name, count) {#name, (DL_FUNC)(void (*)(void))r_##name, count},

static const R_CallMethodDef routines[] = {ROUTINES(ENTRY){NULL, NULL, 0}};

void attribute_visible R_init_repsel(DllInfo *dll) {
    R_registerRoutines(dll, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    R_forceSymbols(dll, TRUE);
}

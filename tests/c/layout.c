// The structs that callers allocate, as the soname fixes them on 64-bit systems; see docs/c.md.

#include "support.h"

#define ENDS_WITH(type, field, offset, size) CHECK(offsetof(type, field) == offset && sizeof(type) == size)

int main(void) {
    if (sizeof(void *) != 8) return 0;
    ENDS_WITH(repsel_bags, ids, 16, 24);
    ENDS_WITH(repsel_column, kind, 16, 24);
    ENDS_WITH(repsel_csr, index_bytes, 32, 40);
    ENDS_WITH(repsel_frame, chroma_col_stride, 80, 88);
    ENDS_WITH(repsel_labels, count, 16, 24);
    ENDS_WITH(repsel_matrix, col_stride, 40, 48);
    ENDS_WITH(repsel_report, converged, 24, 32);
    return 0;
}

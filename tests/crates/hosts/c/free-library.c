// For Windows. `free-library LIBRARY MILLISECONDS` loads the library, counts 1,000, waits that long, and frees it.

#include <assert.h>
#include <stdlib.h>
#include <windows.h>

#include "library.h"

int main(int argc, char **argv) {
    assert(argc == 3);
    HMODULE library = LoadLibraryA(argv[1]);
    assert(library);
    typeof(count) *loaded_count = (void *)GetProcAddress(library, "count");
    loaded_count(1000);
    Sleep(atoi(argv[2]));
    BOOL is_freed = FreeLibrary(library);
    assert(is_freed);
    // Time for a thread that the library left behind to wake up in code that is gone.
    Sleep(50);
}

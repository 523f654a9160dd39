// `plugin LIBRARY` loads the library, counts 1,000 on a new thread, and prints the total.

#include <assert.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "library.h"

static void *work(void *library) {
    typeof(count) *loaded_count = dlsym(library, "count");
    loaded_count(1000);
    return NULL;
}

int main(int argc, char **argv) {
    assert(argc == 2);
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }

    pthread_t thread;
    int error = pthread_create(&thread, NULL, work, library);
    assert(!error);
    pthread_join(thread, NULL);

    typeof(total) *loaded_total = dlsym(library, "total");
    printf("%" PRIu64 "\n", loaded_total());
}

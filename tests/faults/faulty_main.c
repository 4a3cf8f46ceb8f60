/*
 * faulty_seqtool FAULT INDEX VERB ... is seqtool with one fault; its last line on standard error
 * counts the calls that could have failed. With no arguments, it lists the faults.
 */
#include "injector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int real_main(int argc, char **argv) __asm__("__real_main");
int wrap_main(int argc, char **argv) __asm__("__wrap_main");

/* libarchive may call exit(), after which a coverage build allocates to write its counts. */
static void shelter_exit(void) {
    fault_shelter++;
}

int wrap_main(int argc, char **argv) {
    static const char *const verdicts[] = {"may-fail", "must-fail", "must-pass", "must-die"};
    const fault *which = faults;
    for (; which->name && (argc < 3 || strcmp(which->name, argv[1]) != 0); which++)
        if (argc < 3)
            printf("%s %s %d %d\n", which->name, verdicts[which->verdict], which->error,
                   which->signal);
    if (!which->name)
        return argc < 3 ? EXIT_SUCCESS : EXIT_FAILURE;

    if (atexit(shelter_exit) != 0)
        return EXIT_FAILURE;
    size_t descriptors = count_open_descriptors();
    fault_arm(which, strtoul(argv[2], NULL, 10));
    int status = real_main(argc - 2, argv + 2);
    fprintf(stderr, "calls: %zu\n", fault_disarm());
    if (count_open_descriptors() != descriptors) {
        fputs("a descriptor was left open\n", stderr);
        abort();
    }
    return status;
}

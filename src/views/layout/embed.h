// Builds a text file into the program, so that an installation needs no data files.
#ifndef NESTPROF_VIEWS_LAYOUT_EMBED_H
#define NESTPROF_VIEWS_LAYOUT_EMBED_H

// Defines `symbol`, a NUL-terminated string. The path is relative to the source tree.
#define EMBED_FILE(symbol, path) EMBED_PATH(symbol, NESTPROF_SOURCE_DIR "/" path)

#define EMBED_PATH(symbol, path)                                                                   \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection");     \
    extern const char symbol[] __attribute__((visibility("hidden"))) /* NOLINT: a declarator */

#endif

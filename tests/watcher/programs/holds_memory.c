// holds_memory KIND WORKERS MEBIBYTES: workers hold a block each until the file "gate" exists.
//   own        each fills its own
//   inherited  they read the one that their parent filled
//   rewritten  they write to that, which copies it
//   segment    they all write to one mapping of the file "segment"
//   turns      each fills its own and ends, before the next starts
// It prints its pid once all hold theirs.
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char *map_block(size_t size, bool shared) {
    int file = shared ? open("segment", O_RDWR | O_CREAT, 0600) : -1;
    if (shared && ftruncate(file, (off_t)size) != 0)
        exit(1);
    char *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       shared ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file, 0);
    if (block == MAP_FAILED)
        exit(1);
    return block;
}

static void fill(volatile char *block, size_t size) {
    for (size_t at = 0; at < size; at += 4096)
        block[at] = 1;
}

int main(int argc, char **argv) {
    int ready[2];
    if (argc != 4 || pipe(ready) != 0)
        return 2;
    const char *kind = argv[1];
    long workers = strtol(argv[2], NULL, 10);
    size_t size = strtoul(argv[3], NULL, 10) << 20;
    bool in_turns = !strcmp(kind, "turns"), only_read = !strcmp(kind, "inherited");
    char *block = map_block(size, !strcmp(kind, "segment")), mark = 0;
    if (only_read || !strcmp(kind, "rewritten"))
        fill(block, size);
    for (long i = 0; i < workers; i++) {
        if (fork() == 0) {
            fill(block, only_read ? 0 : size);
            if (write(ready[1], &mark, 1) != 1)
                return 1;
            while (!in_turns && access("gate", F_OK) != 0)
                usleep(10000);
            return 0;
        }
        if (read(ready[0], &mark, 1) != 1)
            return 1;
        if (in_turns)
            wait(NULL);
    }
    printf("%d\n", getpid());
    fflush(stdout);
    while (wait(NULL) > 0)
        continue;
    return 0;
}

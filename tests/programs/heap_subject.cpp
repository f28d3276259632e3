// Holds known amounts through several allocators and leaks them. With an argument, it also reads
// past a block three times, and frees it twice.
#include <cstdlib>
#include <cstring>
#include <vector>

static void *volatile kept;

void by_malloc() {
    kept = malloc(400000);
}

void by_calloc() {
    kept = calloc(1000, 300);
}

void by_new() {
    kept = new char[200000];
}

void by_vector() {
    kept = new std::vector<int>(25000);
}

void by_strdup() {
    kept = strdup("seven b");
}

int read_past(const int *block) {
    return block[4];
}

int main(int count, char **) {
    by_malloc();
    by_calloc();
    by_new();
    by_vector();
    by_strdup();
    int *block = static_cast<int *>(malloc(16));
    kept = block;
    for (int i = 0; count > 1 && i < 3; i++)
        read_past(block);
    free(block);
    if (count > 1)
        free(kept);
}

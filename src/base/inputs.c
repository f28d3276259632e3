#include "base/inputs.h"

#include "base/dictionary.h"
#include "base/text.h"

typedef bool name_test(const char *name);

static struct dictionary identities;
static VECTOR(name_test *) tests; // by identity; NULL but for a folder

static void add(const struct stat *file, name_test *test) {
    const uint64_t identity[] = {file->st_dev, file->st_ino};
    if (dictionary_intern(&identities, identity, sizeof identity) == tests.count)
        VECTOR_PUSH(tests, test);
}

static uint32_t find(const struct stat *file) {
    const uint64_t identity[] = {file->st_dev, file->st_ino};
    return dictionary_find(&identities, identity, sizeof identity);
}

void inputs_add(const struct stat *file) {
    if (S_ISREG(file->st_mode))
        add(file, NULL);
}

void inputs_add_folder(const char *path, name_test *is_input) {
    struct stat folder;
    if (!stat(path, &folder))
        add(&folder, is_input);
}

bool inputs_include(const char *path) {
    struct stat status;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    if (find(&status) != NO_ID)
        return true;
    const char *name = text_base_name(path);
    AUTO_FREE char *parent = format_text("%.*s.", (int)(name - path), path);
    uint32_t folder = stat(parent, &status) ? NO_ID : find(&status);
    return folder != NO_ID && tests.items[folder] && tests.items[folder](name);
}

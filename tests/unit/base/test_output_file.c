#include "model_checks.h"

#include "base/output_file.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct error error;
static char directory[] = "/tmp/test_output_file.XXXXXX";

static bool save(const char *path, int size) {
    struct output_file file;
    if (!output_file_open(&file, path, &error))
        return false;
    fprintf(file.stream, "%*s", size, "");
    return output_file_commit(&file, &error);
}

static struct stat status_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static void failure_keeps_the_earlier_file(void **state) {
    (void)state;
    umask(027);
    assert_true(save("a", 5));
    assert_int_equal(status_of("a").st_mode & 0777, 0640);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, usual.rlim_max});
    bool saved = save("a", 100000);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(saved);
    assert_says(&error, "cannot write a: File too large");
    assert_int_equal(status_of("a").st_size, 5);
    unlink("a");
}

static void replaces_a_link_and_spares_its_target(void **state) {
    (void)state;
    assert_true(save("target", 5) && !symlink("target", "link") && save("link", 9));
    assert_int_equal(status_of("target").st_size, 5);
    assert_true(S_ISREG(status_of("link").st_mode));
    unlink("target");
    unlink("link");
}

static void writes_a_fifo_in_place(void **state) {
    (void)state;
    char bytes[16];
    assert_int_equal(mkfifo("fifo", 0600), 0);
    int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    assert_true(save("fifo", 7));
    assert_int_equal(read(reader, bytes, sizeof bytes), 7);
    assert_true(S_ISFIFO(status_of("fifo").st_mode));
    close(reader);
    unlink("fifo");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failure_keeps_the_earlier_file),
        cmocka_unit_test(replaces_a_link_and_spares_its_target),
        cmocka_unit_test(writes_a_fifo_in_place),
    };
    if (!mkdtemp(directory) || chdir(directory))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures || rmdir(directory); // which fails if a temporary file was left
}

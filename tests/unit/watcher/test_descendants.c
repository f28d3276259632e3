// A watcher may still descend from its program when it first searches. If it found itself, it
// would never see its last process end.
#include "watcher/family.h"
#include "watcher/meter/survey.h"
#include "watcher/task.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

static void the_watcher_is_not_in_its_own_family(void **state) {
    (void)state;
    struct family family = family_of(getppid());
    family_search(&family, 0);
    assert_int_equal(family.processes.items[0].pid, getppid());
    for (size_t i = 0; i < family.processes.count; i++)
        assert_int_not_equal(family.processes.items[i].pid, getpid());
    family_free(&family);
}

static void the_meter_has_no_account(void **state) {
    (void)state;
    struct ledger ledger = {0};
    ledger_open_account(&ledger, getppid());
    survey_search(&ledger, false);
    assert_int_equal(ledger.accounts.items[0].pid, getppid());
    for (size_t i = 0; i < ledger.accounts.count; i++)
        assert_int_not_equal(ledger.accounts.items[i].pid, getpid());
    VECTOR_FREE(ledger.accounts);
}

static void *await_end_of_pipe(void *descriptor) {
    char byte;
    _exit((int)read(*(int *)descriptor, &byte, 1));
}

// As pthread_exit in main does, it leaves its first thread a zombie. It lives while `gate` is open.
static pid_t start_without_first_thread(int *gate) {
    static int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        close(ends[1]);
        if (pthread_create(&thread, NULL, await_end_of_pipe, &ends[0]) != 0)
            _exit(1);
        syscall(SYS_exit, 0);
    }
    assert_true(child > 0);
    close(ends[0]);
    *gate = ends[1];
    struct task first = task_of(child, child);
    while (task_status(&first).state != 'Z')
        usleep(1000);
    return child;
}

static void a_process_is_metered_until_its_last_thread_ends(void **state) {
    (void)state;
    int gate;
    pid_t child = start_without_first_thread(&gate);
    struct ledger ledger = {0};
    ledger_open_account(&ledger, child);
    assert_false(survey_look(&ledger));
    assert_false(survey_look(&ledger));
    assert_true(ledger.accounts.items[0].now.anonymous > 0);
    survey_census(&ledger);
    assert_true(ledger.accounts.items[0].mapped_counted > 0);

    close(gate);
    assert_int_equal(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    assert_true(survey_look(&ledger));
    assert_int_equal(ledger.accounts.count, 0);
    waitpid(child, NULL, 0);
    VECTOR_FREE(ledger.accounts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_watcher_is_not_in_its_own_family),
        cmocka_unit_test(the_meter_has_no_account),
        cmocka_unit_test(a_process_is_metered_until_its_last_thread_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

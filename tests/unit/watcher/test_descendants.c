// A watcher may still descend from its program when it first searches. If it found itself, it
// would never see its last process end.
#include "watcher/family.h"
#include "watcher/meter/survey.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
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

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_watcher_is_not_in_its_own_family),
                                       cmocka_unit_test(the_meter_has_no_account)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

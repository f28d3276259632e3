#include "base/text.h"
#include "names/names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void expect(char *result, const char *expected) {
    assert_string_equal(result, expected);
    free(result);
}

static void symbols_are_demangled(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"_ZN4Mesh6refineEi", "Mesh::refine(int)"},
        {"_ZN4Mesh6refineEi.isra.0.cold", "Mesh::refine(int)"},
        {"solve.constprop.0.part.12.lto_priv.0", "solve"},
        {"_Z5solvei._omp_fn.0", "solve(int)._omp_fn.0"},
        {"solve._omp_fn.1.cold", "solve._omp_fn.1"},
        {"_Z5solvei@plt", "solve(int)@plt"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"__heat_flow_MOD_step", "heat_flow::step"},
        {"__heat_MOD_step._omp_fn.0", "heat::step._omp_fn.0"},
        {"heat_mp_step_", "heat::step"},
        {"_QMheatFstepPinner", "heat::step::inner"},
        {"dgemm_", "dgemm_"},
        {"get_mp_size", "get_mp_size"},
        {"f", "f"},
        {"_Znonsense", "_Znonsense"},
        {"main.part", "main.part"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect(name_demangle(cases[i][0]), cases[i][1]);
}

static void names_come_apart(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a::B::f(int) const &", "a::B::f", "a::B"},
        {"B::~B()", "B::~B", "B"},
        {"B::operator()(int) const", "B::operator()", "B"},
        {"B::operator<(B const&)", "B::operator<", "B"},
        {"B::operator->()", "B::operator->", "B"},
        {"B::operator std::vector<int>() const", "B::operator std::vector<int>", "B"},
        {"B::operator void (*)(int)()", "B::operator void (*)(int)", "B"},
        {"operator new[](unsigned long)", "operator new[]", ""},
        {"std::ostream& std::operator<< <char>(std::ostream&)", "std::operator<< <char>", "std"},
        {"bool operator< <int>(A<int>, A<int>)", "operator< <int>", ""},
        {"A<&B::operator<>::f()", "A<&B::operator<>::f", "A<&B::operator<>"},
        {"f(int)::{lambda(int)#1}::operator()(int) const", "f::{lambda#1}::operator()",
         "f::{lambda#1}"},
        {"A::f() const::Local::g()", "A::f::Local::g", "A::f::Local"},
        {"(anonymous namespace)::f(int)", "(anonymous namespace)::f", "(anonymous namespace)"},
        {"void (anonymous namespace)::f<1>()", "(anonymous namespace)::f<1>",
         "(anonymous namespace)"},
        {"A::text[abi:cxx11]() const", "A::text", "A"},
        {"unsigned long const* a::f<b::C>(int)", "a::f<b::C>", "a"},
        {"decltype ({parm#1}<(1)) f<int>(int)", "f<int>", ""},
        {"void (*pick<int>(int))(double)", "pick<int>", ""},
        {"A<((1)>(2))>::f(void (*)(int))", "A<((1)>(2))>::f", "A<((1)>(2))>"},
        {"non-virtual thunk to A::f(int)", "non-virtual thunk to A::f", "A"},
        {"A::f(int) [clone .cold]", "A::f", "A"},
        {"A::f(int)._omp_fn.0", "A::f._omp_fn.0", "A"},
        {"A::f(int)@plt", "A::f@plt", "A"},
        {"heat::step", "heat::step", "heat"},
        {"<T as core::fmt::Debug>::fmt", "<T as core::fmt::Debug>::fmt", "<T as core::fmt::Debug>"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(name_without_arguments(cases[i][0]), cases[i][1]);
        expect(name_without_arguments(cases[i][1]), cases[i][1]);
        expect(name_scope(cases[i][0]), cases[i][2]);
        expect(name_scope(cases[i][1]), cases[i][2]);
    }
}

static void other_text_is_unharmed(void **state) {
    (void)state;
    static const char *const cases[] = {"main.(*Server).Serve",
                                        "java.util.HashMap.<init>",
                                        "solve (phase 2)",
                                        "a < b",
                                        "read x(1)",
                                        "[unknown code]",
                                        "libm.so+0x10",
                                        "f(",
                                        ")>",
                                        "operator",
                                        "operator split (x)",
                                        "step 1: größe",
                                        "(idle)",
                                        ""};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect(name_demangle(cases[i]), cases[i]);
        expect(name_without_arguments(cases[i]), cases[i]);
        expect(name_scope(cases[i]), "");
        expect(name_shorten(cases[i], text_width(cases[i])), cases[i]);
    }
}

static void forms_are_the_steps_of_shortening(void **state) {
    (void)state;
    expect(name_forms("a::Grid<double>::at<int>"), "at<int>\nGrid\nat\na::Grid<…>::at<…>\n"
                                                   "Grid<…>::at<…>\na::Grid::at\nGrid::at");
    expect(name_forms("Grid::at"), "at\nGrid\nat");
    expect(name_forms("sum<double>"), "sum<double>\n\nsum\nsum<…>\nsum");
    assert_null(name_forms("main"));
    assert_null(name_forms(""));
}

static void shortening_keeps_class_and_method(void **state) {
    (void)state;
    const char *name = "void outer::inner::Stepper<double, 3>::advance<int>(State&)";
    expect(name_shorten(name, 50), "outer::inner::Stepper<double, 3>::advance<int>");
    expect(name_shorten(name, 40), "outer::inner::Stepper<…>::advance<…>");
    expect(name_shorten(name, 30), "inner::Stepper<…>::advance<…>");
    expect(name_shorten(name, 16), "Stepper::advance");
    expect(name_shorten(name, 12), "Ste…r::adv…e");
    expect(name_shorten("ns::solve::{lambda#1}::operator()", 30), "solve::{lambda#1}::operator()");
    expect(name_shorten("main.(*Server).Serve", 11), "main.(…erve");
    expect(name_shorten("求解求解求解", 8), "求解…解");
    for (size_t width = 0; width < 60; width++) {
        char *shorter = name_shorten(name, width);
        assert_true(text_width(shorter) <= width);
        free(shorter);
    }
}

static void huge_names_are_handled(void **state) {
    (void)state;
    static const char *const pieces[] = {
        "(", "<", "a::", "f()::", "{lambda(", "operator ", "[abi:"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct buffer name = {0};
        while (name.size < 200000)
            buffer_add_text(&name, pieces[i]);
        char *shorter = name_shorten(name.data, 40);
        assert_in_range(text_width(shorter), 1, 40);
        free(shorter);
        free(name_scope(name.data));
        expect(name_demangle(name.data), name.data);
        buffer_free(&name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(symbols_are_demangled),
                                       cmocka_unit_test(names_come_apart),
                                       cmocka_unit_test(other_text_is_unharmed),
                                       cmocka_unit_test(forms_are_the_steps_of_shortening),
                                       cmocka_unit_test(shortening_keeps_class_and_method),
                                       cmocka_unit_test(huge_names_are_handled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

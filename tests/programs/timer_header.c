/* Every call of nestprof.h, in code that is both C99 and C++11. Prints how often arguments were
 * evaluated. */
#include <nestprof.h>
#include <stdio.h>

static int evaluations;

static const char *counted(const char *name) {
    evaluations++;
    return name;
}

/* One call site for several names, which inlining turns into literals. */
static inline void pass(const char *name) {
    NESTPROF_BEGIN(name);
    NESTPROF_END(name);
}

int main(void) {
    nestprof_timer timer = nestprof_register("handle");
    NESTPROF_SCOPE("main");
    NESTPROF_SCOPE("again");
    nestprof_label("key", "value");
    nestprof_start();
    nestprof_stage_push("stage");
    pass("one");
    pass("two");
    nestprof_stage_pop();
    nestprof_enter(timer);
    nestprof_begin(counted("name"));
    nestprof_add_flops(2);
    nestprof_count("cells", 3);
    nestprof_end("name");
    nestprof_leave(timer);
    nestprof_stop();
    printf("%d\n", evaluations);
    return 0;
}

// Native code between two Python functions, and native code at the end of a stack.
static volatile unsigned long sink;

__attribute__((noinline)) void native_leaf(int count) {
    for (int i = 0; i < count; i++)
        sink += i;
}

__attribute__((noinline)) void native_inner(void (*callback)(void)) {
    callback();
    sink++;
}

void native_outer(void (*callback)(void), int count) {
    for (int i = 0; i < count; i++)
        native_inner(callback);
}

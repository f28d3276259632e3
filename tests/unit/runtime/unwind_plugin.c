#if FRAME_WORDS > 100
long plugin_data[FRAME_WORDS];
#endif

// Calls back through a frame of FRAME_WORDS words.
void plugin_call(void (*callback)(void)) {
    volatile long frame[FRAME_WORDS] = {0};
    callback();
    frame[0]++;
}

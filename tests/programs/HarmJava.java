import java.lang.management.ManagementFactory;

/** Runs compiled code that traps on null, collects garbage, and starts the given command. */
public class HarmJava {
    static long stir(long state, long[] perhaps) {
        try {
            return state * 6364136223846793005L + perhaps[0];
        } catch (NullPointerException expected) {
            return state + 1;
        }
    }

    public static void main(String[] command) throws Exception {
        Thread worker = new Thread(() -> {
            long state = 1;
            for (int i = 1; i <= 20000000; i++)
                state = stir(state, i % 1000000 == 0 ? null : new long[] {i});
            System.gc();
            System.out.println(state);
        });
        worker.start();
        worker.join();
        System.out.println(new ProcessBuilder(command).inheritIO().start().waitFor());
        var system = (com.sun.management.OperatingSystemMXBean)
            ManagementFactory.getOperatingSystemMXBean();
        System.err.println("process " + system.getProcessCpuTime() / 1e9);
    }
}

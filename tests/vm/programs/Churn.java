import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/** Churn classes|threads COUNT: makes and drops that many, and prints the resident kilobytes after each twentieth. */
public class Churn {
    public static class Plugin implements IntSupplier {
        static final int[] STATE = {1};

        public int getAsInt() { return STATE[0] + "constant".length() + new Plugin[1].length; }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static String residentKilobytes() throws Exception {
        return Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1");
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Churn.class.getResourceAsStream("Churn$Plugin.class").readAllBytes();
        int count = Integer.parseInt(args[1]);
        for (int i = 1; i <= count; i++) {
            if (args[0].equals("classes")) {
                ((IntSupplier) new Loader().define(bytes).getConstructor().newInstance()).getAsInt();
            } else {
                Thread thread = new Thread(() -> new Plugin().getAsInt());
                thread.start();
                thread.join();
            }
            if (i % (count / 20) == 0) System.out.println(residentKilobytes());
        }
    }
}

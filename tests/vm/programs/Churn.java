import java.io.*;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;

/** Churn KIND COUNT: makes and drops that many, and prints the resident kilobytes after each twentieth. */
public class Churn {
    public static class Plugin implements IntSupplier {
        static final int[] STATE = {1};

        public int getAsInt() { return STATE[0] + "constant".length() + new Plugin[1].length; }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    /** An empty class with one more text, of a length that no earlier one had. */
    static byte[] classWithText(int length) throws IOException {
        var bytes = new ByteArrayOutputStream(length + 100);
        var out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE); out.writeInt(52); out.writeShort(6);
        out.write(1); out.writeUTF("Page"); out.write(7); out.writeShort(1);
        out.write(1); out.writeUTF("java/lang/Object"); out.write(7); out.writeShort(3);
        out.write(1); out.writeShort(length); out.write("x".repeat(length).getBytes());
        out.writeShort(0x21); out.writeShort(2); out.writeShort(4); out.writeLong(0);
        return bytes.toByteArray();
    }

    static String residentKilobytes() throws Exception {
        return Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1");
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Churn.class.getResourceAsStream("Churn$Plugin.class").readAllBytes();
        int count = Integer.parseInt(args[1]);
        for (int i = 1; i <= count; i++) {
            switch (args[0]) {
                case "classes" -> ((IntSupplier) new Loader().define(bytes).getConstructor().newInstance()).getAsInt();
                case "hidden" -> MethodHandles.lookup().defineHiddenClass(bytes, true);
                case "texts" -> new Loader().define(classWithText(4 * i));
                case "exports" -> Class.forName("jdk.internal.module.Modules").getMethod("addExports", Module.class, String.class, Module.class)
                        .invoke(null, Object.class.getModule(), "jdk.internal.misc", new Loader().getUnnamedModule());
                default -> {
                    Thread thread = new Thread(() -> new Plugin().getAsInt());
                    thread.start();
                    thread.join();
                }
            }
            if (i % (count / 20) == 0) System.out.println(residentKilobytes());
        }
    }
}

import java.lang.invoke.*;
import java.nio.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;
import jdk.internal.misc.Unsafe;

/** Touches a mapping whose file has been cut short by each route, in cold code and in hot, and prints what is thrown. */
public class MappedFileFaults extends ClassLoader {
    interface Access { void run(ByteBuffer memory) throws Exception; }

    static final int BYTES = 8192;
    static final Unsafe UNSAFE = Unsafe.getUnsafe();

    static long address(ByteBuffer memory) { return ((sun.nio.ch.DirectBuffer) memory).address(); }
    static native void copyThroughArray(ByteBuffer memory, boolean into);

    static Map<String, Access> routes() {
        VarHandle longs = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
        Map<String, Access> all = new LinkedHashMap<>();
        all.put("get", m -> m.get(0));
        all.put("getLong", m -> m.getLong(3));
        all.put("getDouble", m -> UNSAFE.getDouble(address(m)));
        all.put("getBoolean", m -> UNSAFE.getBoolean(null, address(m)));
        all.put("putInt", m -> m.putInt(1, 7));
        all.put("putIntVolatile", m -> UNSAFE.putIntVolatile(null, address(m), 7));
        all.put("get of an array", m -> m.get(new byte[BYTES]));
        all.put("put of an array", m -> m.put(new byte[BYTES]));
        all.put("swapping copy", m -> m.asIntBuffer().get(new int[BYTES / 4]));
        all.put("setMemory", m -> UNSAFE.setMemory(address(m), BYTES, (byte) 1));
        all.put("mismatch", m -> m.mismatch(ByteBuffer.allocate(BYTES)));
        all.put("CRC32C", m -> new CRC32C().update(m));
        all.put("compareAndSet", m -> longs.compareAndSet(m, 0, 1L, 2L));
        all.put("compareAndExchange", m -> longs.compareAndExchange(m, 0, 1L, 2L));
        all.put("getAndAdd", m -> longs.getAndAdd(m, 0, 1L));
        all.put("getAndSet", m -> longs.getAndSet(m, 0, 1L));
        all.put("CRC32", m -> new CRC32().update(m));
        all.put("Adler32", m -> new Adler32().update(m));
        all.put("deflate", m -> { Deflater z = new Deflater(); z.setInput(m); try { z.deflate(new byte[99]); } finally { z.end(); } });
        all.put("inflate", m -> { Inflater z = new Inflater(); z.setInput(m); try { z.inflate(new byte[99]); } finally { z.end(); } });
        all.put("defineClass", m -> new MappedFileFaults().defineClass("Mapped", m, null));
        all.put("SetByteArrayRegion", m -> copyThroughArray(m, false));
        all.put("GetByteArrayRegion", m -> copyThroughArray(m, true));
        return all;
    }

    static String outcome(Access access, ByteBuffer memory) {
        try {
            access.run(memory.clear());
            return "no error";
        } catch (InternalError e) {
            return e.getMessage().startsWith("a fault occurred") ? "InternalError" : e.toString();
        } catch (Exception | LinkageError e) {
            return e.toString();
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("gclab_test");
        Path path = Files.createTempFile("mapped", null);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer map = file.map(FileChannel.MapMode.READ_WRITE, 0, 2 * BYTES);
            ByteBuffer kept = map.slice(0, BYTES), lost = map.slice(BYTES, BYTES);
            file.truncate(BYTES);
            routes().forEach((name, access) -> {
                String cold = outcome(access, lost);
                for (int i = 0; i < 300; i++) outcome(access, kept);
                System.out.println(name + ": " + cold + ", " + outcome(access, lost));
            });
            System.gc();
            file.write(ByteBuffer.wrap(new byte[] {77}), BYTES);
            System.out.println("once the file has grown: " + lost.clear().get(0));
        }
    }
}

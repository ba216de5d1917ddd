// flags: -Xmx32m -ea:... -da:ReflectionDetails -ea:java.util... -da:java.util.concurrent... -ea:java.util.concurrent.Future
// What reflection says about classes and members, its conversions, and its errors.
import java.lang.annotation.*;
import java.lang.annotation.Retention;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

public class ReflectionDetails {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note { int i() default 1; long j() default 2; float f() default 3; double d() default 4; String s() default "five"; Class<?> c() default int[].class; }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE)
    @interface Use { int value(); }

    sealed interface Shape permits Square, Pair {}
    private static final class Square implements @Use(1) Shape {}
    @Note(j = 1L << 40) record Pair<T>(@Note(s = "left") List<T> left, @Use(2) int right) implements Shape {}
    protected enum Level { LOW { }, HIGH }
    abstract static class Sample<T extends Number> implements Comparable<T> {
        @Note(f = 0.5f) protected volatile @Use(3) Map<String, T> table;
        public static final transient long LIMIT = 4;
        public Sample(@Note(i = 9) int size, String... names) throws java.io.IOException {}
        private synchronized native <U> @Use(4) U[] pick(T[][] from) throws IllegalStateException, Error;
        public int compareTo(T other) { return 0; }
    }
    static class Parent {
        public Parent(long value) { if (value < 0) throw new ArithmeticException("negative"); }
        public static String wide(short s, int i, long j, float f, double d) { return s + " " + i + " " + j + " " + f + " " + d; }
        public char name(Object unused) { return 'a'; }
        private boolean secret() { return true; }
        public void fail() throws Exception { throw new Exception("inner"); }
    }
    static class Child extends Parent {
        Child() { super(0); }
        @Override public char name(Object unused) { return 'b'; }
        private boolean secret() { return false; }
    }

    static void show(String what, Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(what + ": " + (result instanceof Object[] array ? Arrays.deepToString(array) : result));
        } catch (Throwable t) {
            System.out.println(what + " threw " + t + (t.getCause() != null ? " from " + t.getCause() : ""));
        }
    }

    static <T> List<String> sorted(T[] items, java.util.function.Function<T, Object> describe) {
        return items == null ? null : Arrays.stream(items).map(item -> String.valueOf(describe.apply(item))).sorted().toList();
    }

    static String values(Note n) { return n == null ? "-" : List.of(n.i(), n.j(), n.f(), n.d(), n.s(), n.c()).toString(); }

    static void describe(Class<?> c) {
        System.out.println(c.getName() + " '" + c.getSimpleName() + "' " + Integer.toHexString(c.getModifiers()) + " in " + c.getDeclaringClass()
            + " / " + c.getEnclosingClass() + " / " + c.getEnclosingMethod() + " host " + c.getNestHost().getName());
        System.out.println("  " + c.toGenericString() + " " + Arrays.toString(c.getGenericInterfaces()) + Arrays.toString(c.getAnnotatedInterfaces())
            + " permits " + sorted(c.getPermittedSubclasses(), Class::getName) + " record " + c.isRecord() + " " + values(c.getAnnotation(Note.class))
            + " signers " + Arrays.toString(c.getSigners()));
    }

    static void members() {
        Class<?> c = Sample.class;
        System.out.println(sorted(c.getDeclaredFields(), f -> f.toGenericString() + values(f.getAnnotation(Note.class)) + f.getAnnotatedType()));
        System.out.println(sorted(c.getDeclaredMethods(), m -> m.toGenericString() + m.isBridge() + m.getAnnotatedReturnType()));
        System.out.println(sorted(c.getConstructors(), k -> k.toGenericString() + k.isVarArgs() + values(k.getParameters()[0].getAnnotation(Note.class))));
        System.out.println(sorted(c.getFields(), Field::getName) + " " + sorted(Note.class.getDeclaredMethods(), Method::getDefaultValue));
        System.out.println(sorted(Pair.class.getRecordComponents(), r -> r + r.getGenericSignature() + r.getAccessor() + values(r.getAnnotation(Note.class)) + r.getAnnotatedType()));
        System.out.println(sorted(Pair.class.getDeclaredConstructors()[0].getParameters(), Parameter::getName));
        System.out.println(sorted(ReflectionDetails.class.getDeclaredClasses(), Class::getSimpleName));
        System.out.println(sorted(Square.class.getNestMembers(), Class::getName));
        System.out.println(int[].class.getDeclaredMethods().length + " " + int.class.getDeclaredFields().length + " " + sorted(Module.class.getDeclaredFields(), Field::getName));
    }

    static void calls() throws Exception {
        Method wide = Parent.class.getMethod("wide", short.class, int.class, long.class, float.class, double.class);
        Method name = Parent.class.getMethod("name", Object.class), secret = Parent.class.getDeclaredMethod("secret");
        Constructor<Parent> make = Parent.class.getConstructor(long.class);
        show("widened", () -> wide.invoke("ignored", (byte) -1, 'a', -3, 1L << 40, 0.5f));
        show("char to short", () -> wide.invoke(null, 'a', 1, 1, 1, 1));
        show("boolean to int", () -> wide.invoke(null, (short) 1, true, 1, 1, 1));
        show("null to int", () -> wide.invoke(null, (short) 1, null, 1, 1, 1));
        show("too few", () -> wide.invoke(null));
        show("virtual", () -> name.invoke(new Child(), (Object) null));
        show("private", () -> secret.invoke(new Child()));
        show("interface", () -> CharSequence.class.getMethod("length").invoke("four"));
        show("wrong receiver", () -> name.invoke("text", 1));
        show("wrong argument", () -> String.class.getMethod("concat", String.class).invoke("text", 1));
        show("throwing", () -> Parent.class.getMethod("fail").invoke(new Child()));
        show("constructor", () -> make.newInstance(1).getClass());
        show("throwing constructor", () -> make.newInstance(-1));
        show("abstract", () -> Sample.class.getConstructors()[0].newInstance(1, null));
        show("many calls", () -> { int sum = 0; for (int i = 0; i < 100; i++) sum += (char) name.invoke(make.newInstance(i), i); return sum; });
    }

    static void arrays() {
        long[] longs = {1, 2};
        show("set widened", () -> { Array.set(longs, 0, 'a'); Array.setByte(longs, 1, (byte) -1); return Array.get(longs, 0) + " " + Array.getDouble(longs, 1); });
        show("get narrowed", () -> Array.getInt(longs, 0));
        show("set narrowed", () -> { Array.setFloat(longs, 0, 1); return null; });
        show("set null", () -> { Array.set(longs, 0, null); return null; });
        show("set text", () -> { Array.set(longs, 0, "text"); return null; });
        show("wrong element", () -> { Array.set(new String[1], 0, 1); return null; });
        show("index", () -> Array.get(longs, 2));
        show("no array", () -> Array.getLength("text"));
        show("no primitives", () -> Array.getInt(new Integer[] {1}, 0));
        show("nested", () -> Array.newInstance(boolean[].class, 2, 1));
        show("negative", () -> Array.newInstance(int.class, 0, -1));
        show("no dimensions", () -> Array.newInstance(int.class, new int[0]));
        show("too deep", () -> Array.newInstance(int[].class, new int[255]));
        show("void", () -> Array.newInstance(void.class, 1));
    }

    public static void main(String[] args) throws Exception {
        class Local {}
        for (Class<?> c : List.of(Shape.class, Square.class, Pair.class, Level.class, Level.LOW.getClass(), Note.class, Sample.class,
                                  Local.class, new Object() {}.getClass(), Square[][].class, int[].class, void.class)) describe(c);
        members();
        calls();
        arrays();
        show("array by name", () -> Class.forName("[[Ljava.lang.String;"));
        show("missing", () -> Class.forName("no.Such"));
        show("missing from boot", () -> Class.forName("no.Such", false, null));
        show("primitive by name", () -> Class.forName("int"));
        show("boot package", () -> String.class.getPackage() + " " + Arrays.stream(Package.getPackages()).anyMatch(p -> p.getName().equals("java.util")));
        show("assertions", () -> sorted(new Class<?>[] {Square.class, ReflectionDetails.class, List.class, Callable.class, java.util.concurrent.Future.class},
                                        c -> c.getSimpleName() + " " + c.desiredAssertionStatus()));
        Square.class.getClassLoader().setClassAssertionStatus(Square.class.getName(), false);
        show("assertions now", () -> Square.class.desiredAssertionStatus() + " " + Pair.class.desiredAssertionStatus() + " " + ReflectionDetails.class.desiredAssertionStatus());
    }
}

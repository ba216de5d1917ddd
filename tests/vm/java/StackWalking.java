// flags: -Xmx32m
// StackWalker and caller-sensitive methods, through reflection, method handles, lambdas and hot loops.
import java.lang.StackWalker.Option;
import java.lang.invoke.*;
import java.util.*;
import java.util.function.Supplier;

public class StackWalking {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() { return WALKER.getCallerClass(); }
    }

    static class Middle {
        static Class<?> direct() { return Callee.caller(); }
        static Class<?> lookup() { return MethodHandles.lookup().lookupClass(); }
        static Object reflective() throws Exception { return Callee.class.getDeclaredMethod("caller").invoke(null); }
        static Class<?> byHandle() throws Throwable {
            return (Class<?>) MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class)).invokeExact();
        }
    }

    @SuppressWarnings("removal")
    static class Context extends SecurityManager {
        List<Class<?>> classes() { return List.of(getClassContext()).subList(0, 2); }
    }

    static List<String> names(StackWalker walker) {
        return walker.walk(frames -> frames.map(StackWalker.StackFrame::getMethodName).takeWhile(name -> !name.equals("main")).toList());
    }

    /** Collects between the batches of one walk. */
    static long descend(int depth) {
        if (depth > 0) return descend(depth - 1);
        int[] seen = {0};
        return WALKER.walk(frames -> frames.peek(f -> { if (seen[0]++ % 100 == 0) System.gc(); }).filter(f -> f.getMethodName().equals("descend")).count());
    }

    static String details(int unused, String[] alsoUnused) {
        StackWalker.StackFrame f = WALKER.walk(frames -> frames.findFirst()).get();
        StackTraceElement e = f.toStackTraceElement();
        return f.getDeclaringClass() + " " + f.getMethodName() + f.getDescriptor() + " " + f.getMethodType() + " " + f.getByteCodeIndex() + " "
            + f.isNativeMethod() + " " + e.getFileName() + ":" + e.getLineNumber();
    }

    public static void main(String[] args) throws Throwable {
        System.out.println(Middle.direct() + " " + Middle.reflective() + " " + Middle.byHandle());
        int right = 0;
        for (int i = 0; i < 20000; i++) if (Middle.direct() == Middle.class && Middle.lookup() == Middle.class) right++;
        for (int i = 0; i < 40; i++) if (Middle.reflective() == Middle.class) right++;
        System.out.println("right callers " + right);

        var names = StackWalking.class.getDeclaredMethod("names", StackWalker.class);
        System.out.println(names.invoke(null, WALKER) + " " + names.invoke(null, StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES)));
        Supplier<Object> plain = () -> names(WALKER), hidden = () -> names(StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES));
        System.out.println(plain.get() + " " + hidden.get());
        System.out.println("deep " + descend(500));
        System.out.println(details(0, args));
        System.out.println(new Context().classes());
        var escaped = WALKER.walk(frames -> frames);
        try { escaped.count(); } catch (IllegalStateException e) { System.out.println(e.getMessage()); }
    }
}

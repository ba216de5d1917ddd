import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.*;
import java.net.URI;
import java.util.*;
import java.util.function.IntFunction;
import javax.tools.*;

/** Compiles generated sources in memory with javax.tools, then loads and runs the classes. */
public class JavacWorkload {
    static final String TEMPLATE = """
        package gen;
        import java.util.*;
        import java.util.function.*;
        public class Unit$N implements IntFunction<String> {
            sealed interface Shape permits Box, Disc {}
            record Box(int w, int h) implements Shape {}
            record Disc(int r) implements Shape {}
            enum Mode { LOW, MID, HIGH }
            static <T, K extends Comparable<K>> Map<K, List<T>> group(List<? extends T> items, Function<? super T, K> key) {
                Map<K, List<T>> groups = new TreeMap<>();
                for (T item : items) groups.computeIfAbsent(key.apply(item), k -> new ArrayList<>()).add(item);
                return groups;
            }
            static int measure(Shape shape) {
                if (shape instanceof Box box) { int x = box.w(), y = box.h(); return $E; }
                int x = ((Disc) shape).r(), y = 3;
                return switch (Mode.values()[x % 3]) { case LOW -> $E; case MID -> $E; default -> $E; };
            }
            public String apply(int y) {
                List<Shape> shapes = new ArrayList<>();
                for (int x = 0; x < 8; x++) shapes.add(($E & 1) == 0 ? new Box(x, y) : new Disc(x));
                StringBuilder out = new StringBuilder();
                try {
                    for (var entry : group(shapes, Unit$N::measure).entrySet()) out.append(entry.getKey() / (y % 3)).append(entry.getValue().size());
                } catch (ArithmeticException e) {
                    out.append('!');
                } finally {
                    out.append($NEXT);
                }
                return out.toString();
            }
        }
        """;
    static Random random;
    static int units;

    /** A finished compilation with its symbols and trees, as a build server keeps them. */
    record Build(JavacTask task, List<CompilationUnitTree> trees, IntFunction<?> program) {}

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) throws Exception {
        random = driver.random(0);
        units = driver.number("units");
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        LiveSet<Build> builds = new LiveSet<>(driver);
        try (StandardJavaFileManager platform = compiler.getStandardFileManager(null, Locale.ROOT, null)) {
            platform.setLocation(StandardLocation.CLASS_PATH, List.of());
            for (int round = 0; round < driver.number("rounds"); round++) {
                Build build = build(compiler, platform);
                driver.check(build.program().apply(round));
                builds.add(build);
            }
            for (Build build : builds) {
                driver.check(build.trees().get(0).getImports());
                driver.check(build.program().apply(1));
            }
        }
    }

    static IntFunction<?> load(Map<String, ByteArrayOutputStream> classes) throws ReflectiveOperationException {
        ClassLoader loader = new ClassLoader() {
            @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!classes.containsKey(name)) throw new ClassNotFoundException(name);
                byte[] code = classes.get(name).toByteArray();
                return defineClass(name, code, 0, code.length);
            }
        };
        return (IntFunction<?>) loader.loadClass("gen.Unit0").getConstructor().newInstance();
    }

    static Build build(JavaCompiler compiler, JavaFileManager platform) throws Exception {
        List<JavaFileObject> sources = new ArrayList<>();
        for (int unit = 0; unit < units; unit++) {
            String text = source(unit);
            sources.add(new SimpleJavaFileObject(URI.create("mem:/gen/Unit" + unit + ".java"), JavaFileObject.Kind.SOURCE) {
                @Override public CharSequence getCharContent(boolean lenient) { return text; }
            });
        }
        Map<String, ByteArrayOutputStream> classes = new TreeMap<>();
        JavaFileManager memory = new ForwardingJavaFileManager<>(platform) {
            @Override public JavaFileObject getJavaFileForOutput(Location where, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return new SimpleJavaFileObject(URI.create("mem:/" + name + kind.extension), kind) {
                    @Override public OutputStream openOutputStream() { return classes.computeIfAbsent(name, n -> new ByteArrayOutputStream()); }
                };
            }
        };
        List<String> options = List.of("-proc:none", "-g", "--limit-modules", "java.base");
        JavacTask task = (JavacTask) compiler.getTask(null, memory, null, options, null, sources);
        List<CompilationUnitTree> trees = new ArrayList<>();
        task.parse().forEach(trees::add);
        task.generate();
        return new Build(task, trees, load(classes));
    }

    static String source(int unit) {
        String next = unit + 1 < units ? "new Unit" + (unit + 1) + "().apply(y + 1)" : "y";
        String[] parts = TEMPLATE.replace("$NEXT", next).replace("$N", Integer.toString(unit)).split("\\$E");
        StringBuilder text = new StringBuilder(parts[0]);
        for (int i = 1; i < parts.length; i++) text.append(expression(3)).append(parts[i]);
        return text.toString();
    }

    static String expression(int depth) {
        if (depth == 0) return random.nextInt(3) == 0 ? Integer.toString(random.nextInt(99)) : random.nextBoolean() ? "x" : "y";
        String a = expression(depth - 1), b = expression(depth - 1);
        return switch (random.nextInt(6)) {
            case 0 -> "Math.max(" + a + ", " + b + ")";
            case 1 -> "(x < y ? " + a + " : " + b + ")";
            default -> "(" + a + " " + "+-*^".charAt(random.nextInt(4)) + " " + b + ")";
        };
    }
}

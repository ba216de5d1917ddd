import java.io.File;
import java.net.*;
import java.util.*;

/** A mock of DaCapo's main class. The harness is in the jar's folder "harness", or else on the class path. */
public class Harness {
    public static void main(String[] args) throws Exception {
        List<URL> path = new ArrayList<>(List.of(Harness.class.getResource("harness/")));
        String callbacks = System.getProperty("dacapo.callback.classpath");
        if (callbacks != null) path.add(new File(callbacks).toURI().toURL());
        new URLClassLoader(path.toArray(URL[]::new)).loadClass("org.dacapo.harness.CommandLineArgs")
                .getMethod("run", List.class).invoke(null, List.of(args));
    }
}

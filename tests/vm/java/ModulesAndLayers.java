// flags: -Xmx32m
// The VM enforces what the modules of a layer read and export, and follows changes made at run time.
import java.io.*;
import java.lang.module.*;
import java.lang.ref.WeakReference;
import java.util.*;

public class ModulesAndLayers {
    /** A class of version 49, whose static initializer resolves `target`. */
    static byte[] classFile(String name, String target) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE); out.writeInt(49); out.writeShort(10);
        int index = 1;
        for (String type : List.of(name, "java.lang.Object", target)) {
            out.write(1); out.writeUTF(type.replace('.', '/')); out.write(7); out.writeShort(index);
            index += 2;
        }
        for (String text : List.of("<clinit>", "()V", "Code")) { out.write(1); out.writeUTF(text); }
        for (int word : new int[] {0x21, 2, 4, 0, 0, 1, 8, 7, 8, 1, 9, 0, 16, 1, 0, 0, 4}) out.writeShort(word);
        out.write(new byte[] {0x12, 6, 0x57, (byte) 0xb1, 0, 0, 0, 0, 0, 0});
        return bytes.toByteArray();
    }

    static class Definer extends ClassLoader {
        int made;

        Class<?> define(String name, String target) throws IOException {
            byte[] bytes = classFile(name, target);
            return defineClass(name, bytes, 0, bytes.length);
        }

        void attempt(String from, String target) throws Exception {
            try {
                Class.forName(define(from + ".User" + made++, target).getName(), true, this);
                System.out.println(from + " reaches " + target);
            } catch (LinkageError e) {
                System.out.println(from + " to " + target + ": " + e.getClass().getName());
            }
        }
    }

    static ModuleLayer.Controller layer(ClassLoader loader, ModuleDescriptor... descriptors) {
        Map<String, ModuleReference> references = new HashMap<>();
        for (ModuleDescriptor descriptor : descriptors) {
            references.put(descriptor.name(), new ModuleReference(descriptor, null) {
                @Override public ModuleReader open() { throw new UnsupportedOperationException(); }
            });
        }
        ModuleFinder finder = new ModuleFinder() {
            @Override public Optional<ModuleReference> find(String name) { return Optional.ofNullable(references.get(name)); }
            @Override public Set<ModuleReference> findAll() { return Set.copyOf(references.values()); }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), references.keySet());
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    }

    static void conflict(ClassLoader loader, String module, String pkg) {
        try {
            layer(loader, ModuleDescriptor.newModule(module).packages(Set.of(pkg)).build());
            System.out.println("defined " + module);
        } catch (LayerInstantiationException e) {
            System.out.println(e.getMessage());
        }
    }

    static WeakReference<Object> exercise() throws Exception {
        Definer loader = new Definer();
        ModuleLayer.Controller controller = layer(loader,
            ModuleDescriptor.newModule("lib").version("1.2").exports("lib.api").exports("lib.shared", Set.of("friend")).packages(Set.of("lib.inner")).build(),
            ModuleDescriptor.newOpenModule("open").packages(Set.of("open")).build(),
            ModuleDescriptor.newModule("friend").requires("lib").requires("open").packages(Set.of("friend")).build(),
            ModuleDescriptor.newModule("stranger").packages(Set.of("stranger")).build());
        Module lib = controller.layer().findModule("lib").get(), stranger = controller.layer().findModule("stranger").get();
        List<String> targets = List.of("lib.api.A", "lib.shared.A", "lib.inner.A", "open.A", "loose.A");
        for (String target : targets) {
            Class<?> c = loader.define(target, target);
            System.out.println(target + " is in " + c.getModule().getName() + ", as is its array: " + (c.arrayType().getModule() == c.getModule()));
        }
        System.gc();
        for (String from : List.of("friend", "stranger", "loose")) {
            for (String target : targets) loader.attempt(from, target);
        }
        controller.addReads(stranger, lib).addReads(stranger, loader.getUnnamedModule());
        controller.addExports(lib, "lib.inner", stranger).addExports(lib, "lib.shared", loader.getUnnamedModule());
        for (String from : List.of("stranger", "loose")) {
            for (String target : targets) loader.attempt(from, target);
        }
        loader.attempt("loose", "jdk.internal.misc.Unsafe");
        loader.attempt("loose", "java.util.logging.Level");
        loader.attempt("friend", "java.util.logging.Level");
        conflict(loader, "lib", "fresh");
        conflict(loader, "thief", "lib.api");
        conflict(loader, "late", "loose");
        conflict(loader, "fresh", "fresh");
        return new WeakReference<>(lib);
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> c : List.of(Object.class, int.class, int[].class, String[][].class, java.util.logging.Level.class)) System.out.println(c.getModule());
        WeakReference<Object> module = exercise();
        for (int i = 0; i < 50 && !module.refersTo(null); i++) { System.gc(); Thread.sleep(1 + i); }
        System.out.println("layer unloaded " + module.refersTo(null));
    }
}

import java.io.File;
import java.util.*;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's heap library finds in a dump of Target. */
public class DumpFacts {
    static Heap heap;

    static void print(String name, Object value) { System.out.println(name + "=" + value); }
    static JavaClass type(String name) { return heap.getJavaClassByName("Target$" + name); }

    static List<String> pathToRoot(Instance object) {
        List<String> path = new ArrayList<>();
        for (; !object.isGCRoot(); object = object.getNearestGCRootPointer()) {
            JavaClass mirrored = heap.getJavaClassByID(object.getNearestGCRootPointer().getInstanceId());
            path.add(mirrored != null ? "class " + mirrored.getName() : object.getNearestGCRootPointer().getJavaClass().getName());
        }
        path.add(heap.getGCRoots(object).stream().map(GCRoot::getKind).max(String::compareTo).get());
        return path;
    }

    public static void main(String[] args) throws Exception {
        heap = HeapFactory.createHeap(new File(args[0]));
        List<Instance> leaked = type("Leaked").getInstances();
        print("count", leaked.size());
        print("bytes", type("Leaked").getAllInstancesSize());
        print("serials", leaked.stream().mapToInt(one -> (Integer) one.getValueOfField("serial")).sum());
        Instance seventh = leaked.stream().filter(one -> one.getValueOfField("serial").equals(7)).findAny().get();
        for (FieldValue value : seventh.getFieldValues()) {
            print(value.getField().getDeclaringClass().getName() + "." + value.getField().getName(), value.getValue());
        }
        print("text", ((PrimitiveArrayInstance) ((Instance) seventh.getValueOfField("text")).getValueOfField("value")).getValues());
        print("path", pathToRoot(seventh));
        print("class value", pathToRoot(type("InClassValue").getInstances().get(0)));

        JavaClass target = heap.getJavaClassByName("Target");
        print("retained", ((Instance) target.getValueOfStaticField("registry")).getRetainedSize());
        PrimitiveArrayInstance large = (PrimitiveArrayInstance) target.getValueOfStaticField("large");
        print("large", large.getLength() + " " + large.getValues().get(large.getLength() - 1) + " " + large.getSize());

        JavaFrameGCRoot root = (JavaFrameGCRoot) heap.getGCRoots(type("InFrame").getInstances().get(0)).iterator().next();
        print("frame", root.getThreadGCRoot().getStackTrace()[root.getFrameNumber()].getMethodName());
        print("class path", heap.getSystemProperties().get("java.class.path"));
    }
}

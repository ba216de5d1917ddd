import java.util.*;
import org.sunflow.SunflowAPI;
import org.sunflow.core.Display;
import org.sunflow.image.Color;
import org.sunflow.math.*;
import org.sunflow.system.UI;
import org.sunflow.system.ui.SilentInterface;

/** Ray-traces small frames of spheres over a generated terrain mesh with Sunflow, without a display. */
public class SunflowWorkload {
    static final int WIDTH = 64, HEIGHT = 48;
    static final String[] SHADERS = {"diffuse", "shiny_diffuse", "mirror", "glass"};
    static Random random;
    static int grid;

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) {
        random = driver.random(0);
        grid = driver.number("terrain_cells") + 1;
        UI.set(new SilentInterface());
        LiveSet<SunflowAPI> scenes = new LiveSet<>(driver);
        for (int i = 0; i < driver.number("frames"); i++) {
            SunflowAPI scene = scene();
            Frame frame = new Frame();
            scene.render(SunflowAPI.DEFAULT_OPTIONS, frame);
            if (Arrays.stream(frame.pixels).anyMatch(rgb -> rgb == -1)) throw new IllegalStateException("frame " + i + " is incomplete");
            driver.check(Arrays.hashCode(frame.pixels));
            scenes.add(scene);
        }
        for (SunflowAPI scene : scenes) driver.check(scene.getBounds());
    }

    static SunflowAPI scene() {
        SunflowAPI api = new SunflowAPI();
        api.parameter("transform", Matrix4.lookAt(new Point3(0, -9, 6), new Point3(0, 0, 0), new Vector3(0, 0, 1)));
        api.parameter("fov", 50f);
        api.parameter("aspect", (float) WIDTH / HEIGHT);
        api.camera("camera", "pinhole");
        for (String shader : SHADERS) {
            api.parameter(shader.contains("diffuse") ? "diffuse" : "color", null, between(.4f, 1), between(.4f, 1), between(.4f, 1));
            api.shader(shader, shader);
        }
        terrain(api);
        for (int i = 0; i < 12; i++) {
            api.geometry("ball" + i, "sphere");
            api.parameter("shaders", SHADERS[i % SHADERS.length]);
            api.parameter("transform", Matrix4.translation(between(-4, 4), between(-3, 4), between(1, 2)).multiply(Matrix4.scale(between(.4f, .9f))));
            api.instance("ball" + i + ".instance", "ball" + i);
        }
        for (int i = 0; i < 2; i++) {
            api.parameter("center", new Point3(between(-7, 7), between(-7, 0), 9));
            api.parameter("power", null, 2000f, 1900f, 1700f);
            api.light("lamp" + i, "point");
        }
        api.parameter("camera", "camera");
        api.parameter("resolutionX", WIDTH);
        api.parameter("resolutionY", HEIGHT);
        api.parameter("aa.min", 0);
        api.parameter("aa.max", 1);
        api.parameter("bucket.size", 16);
        api.parameter("threads", 2);
        api.parameter("threads.lowPriority", false);
        api.options(SunflowAPI.DEFAULT_OPTIONS);
        return api;
    }

    static void terrain(SunflowAPI api) {
        float[] points = new float[3 * grid * grid];
        int[] triangles = new int[6 * (grid - 1) * (grid - 1)];
        for (int v = 0, t = 0; v < grid * grid; v++) {
            int x = v % grid, y = v / grid;
            points[3 * v] = 16f * x / (grid - 1) - 8;
            points[3 * v + 1] = 16f * y / (grid - 1) - 6;
            points[3 * v + 2] = between(-.6f, .4f);
            if (x < grid - 1 && y < grid - 1)
                for (int corner : new int[] {0, 1, grid + 1, 0, grid + 1, grid}) triangles[t++] = v + corner;
        }
        api.parameter("triangles", triangles);
        api.parameter("points", "point", "vertex", points);
        api.parameter("accel", "bih");
        api.geometry("terrain", "triangle_mesh");
        api.parameter("shaders", "diffuse");
        api.instance("terrain.instance", "terrain");
    }

    static float between(float low, float high) {
        return low + (high - low) * random.nextFloat();
    }

    /** Collects finished buckets by position, so their order does not matter. */
    static class Frame implements Display {
        final int[] pixels = new int[WIDTH * HEIGHT];

        Frame() { Arrays.fill(pixels, -1); }

        public synchronized void imageUpdate(int x, int y, int w, int h, Color[] data, float[] alpha) {
            for (int i = 0; i < w * h; i++) pixels[(y + i / w) * WIDTH + x + i % w] = data[i].toRGB() & 0xffffff;
        }
        public void imageBegin(int w, int h, int bucketSize) {}
        public void imagePrepare(int x, int y, int w, int h, int id) {}
        public void imageFill(int x, int y, int w, int h, Color color, float alpha) {}
        public void imageEnd() {}
    }
}

import java.util.*;
import org.python.core.*;
import org.python.util.PythonInterpreter;

/** Runs Python in Jython: graph search, text indexing and symbolic algebra, using built-ins only. */
public class JythonWorkload {
    static final String SCRIPT = """
        class Rand(object):
            def __init__(self, seed): self.state = seed
            def __call__(self, n):
                self.state = self.state * 48271 % 2147483647
                return int(self.state % n)

        def distances(rand, size):
            edges = dict((v, [(rand(size), 1 + rand(9)) for _ in range(3)]) for v in range(size))
            best, frontier = {0: 0}, set([0])
            while frontier:
                v = min(frontier, key=lambda u: (best[u], u))
                frontier.remove(v)
                for w, cost in edges[v]:
                    if w not in best or best[v] + cost < best[w]:
                        best[w] = best[v] + cost
                        frontier.add(w)
            return sorted(best.items())[-20:]

        def lines(rand, count):
            for _ in xrange(count):
                yield ' '.join('%s%x' % ('kmt'[rand(3)], rand(1 + rand(60))) for _ in range(8))

        def concordance(rand):
            index = {}
            for number, line in enumerate(lines(rand, 40)):
                for word in line.upper().split():
                    try:
                        index[word].append(number)
                    except KeyError:
                        index[word] = [number]
            return sorted(index.items(), key=lambda (w, at): (-len(at), w))[:10]

        class Poly(object):
            def __init__(self, terms): self.terms = terms
            def __mul__(self, other):
                out = {}
                for (a, b), c in self.terms.iteritems():
                    for (d, e), f in other.terms.iteritems():
                        out[a + d, b + e] = out.get((a + d, b + e), 0) + c * f
                return Poly(out)

        def algebra(rand):
            factors = [Poly({(0, 0): rand(9999), (1, 0): rand(9999), (0, 1): -rand(9999)}) for _ in range(9)]
            return sorted(reduce(lambda p, q: p * q, factors).terms.items())[::7]

        def run(seed):
            rand = Rand(seed)
            return repr((distances(rand, 80), concordance(rand), algebra(rand)))

        def table(seed, rows):
            return [{'id': (seed, n), 'name': str(seed + n), 'history': [n]} for n in xrange(rows)]

        def revise(rows, seed):
            for row in rows[seed % 16::16]:
                row['history'] = row['history'][-3:] + [seed]
            return repr([(row['name'], row['history']) for row in rows[:16]])
        """;

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        Properties settings = new Properties();
        settings.setProperty("python.import.site", "false");
        settings.setProperty("python.cachedir.skip", "true");
        settings.setProperty("python.console.encoding", "UTF-8");
        PythonInterpreter.initialize(System.getProperties(), settings, new String[0]);
        Options.dont_write_bytecode = true;
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) {
        Random random = driver.random(0);
        try (PythonInterpreter python = new PythonInterpreter()) {
            python.exec(SCRIPT);
            LiveSet<PyObject> tables = new LiveSet<>(driver);
            for (int round = driver.number("rounds"); round > 0; round--) {
                PyObject seed = Py.newInteger(1 + random.nextInt(1 << 30));
                driver.check(python.get("run").__call__(seed));
                tables.add(python.get("table").__call__(seed, Py.newInteger(driver.number("rows"))));
                driver.check(python.get("revise").__call__(tables.any(), seed));
            }
        }
    }
}

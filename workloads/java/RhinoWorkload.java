import java.util.Random;
import org.mozilla.javascript.*;

/** Runs JavaScript in Rhino's compiled mode. Every round compiles the script to new JVM classes. */
public class RhinoWorkload {
    static final String SCRIPT = """
        function rand(n) { seed = seed * 16807 % 2147483647; return seed % n; }

        function Tree(key, left, right) { this.key = key; this.left = left; this.right = right; }
        Tree.prototype.height = function () {
          return 1 + Math.max(this.left ? this.left.height() : 0, this.right ? this.right.height() : 0);
        };
        function insert(t, key) {
          if (!t) return new Tree(key, null, null);
          if (key === t.key) return t;
          return key < t.key ? new Tree(t.key, insert(t.left, key), t.right) : new Tree(t.key, t.left, insert(t.right, key));
        }
        function trees() {
          var t = null, heights = [];
          for (var i = 1; i <= 400; i++) { t = insert(t, rand(10000)); if (i % 100 == 0) heights.push(t.height()); }
          return heights;
        }

        function formula(depth) {
          if (depth == 0) return rand(3) ? String(rand(90)) : 'x';
          return '(' + formula(depth - 1) + ' ' + '+-*'.charAt(rand(3)) + ' ' + formula(rand(depth)) + ')';
        }
        function parse(tokens) {
          var token = tokens.shift();
          if (token == 'x') return x => x;
          if (token != '(') { var value = parseInt(token, 10); return x => value; }
          var a = parse(tokens), op = tokens.shift(), b = parse(tokens);
          tokens.shift();
          return op == '+' ? x => a(x) + b(x) : op == '-' ? x => a(x) - b(x) : x => a(x) * b(x) % 1009;
        }
        function formulas() {
          var out = [];
          for (var i = 0; i < 12; i++) out.push([1, 2, 3].map(parse(formula(5).match(/\\d+|[x()*+-]/g))));
          return out.concat(new Function('x', 'return ' + formula(3))(7));
        }

        function* sales(count) {
          while (count-- > 0) yield { shop: 's' + rand(12), item: rand(46656).toString(36), cents: rand(9000), tags: [rand(5), rand(5)] };
        }
        function ledger() {
          var rows = [], shops = new Map(), rejected = 0, out = [];
          for (var sale of sales(120)) rows.push(sale);
          JSON.parse(JSON.stringify(rows)).forEach(function (row) {
            try {
              if (row.cents % 17 == 0) throw new RangeError(row.item);
              shops.set(row.shop, (shops.get(row.shop) || []).concat(row));
            } catch (e) { rejected += e.message.length; }
          });
          shops.forEach(function (list, shop) {
            list.sort((a, b) => b.cents - a.cents);
            out.push(shop + ':' + list.reduce((n, r) => n + r.cents, 0) + list[0].item.replace(/[a-m]/g, c => c.toUpperCase()));
          });
          return [rejected, out.sort()];
        }

        function element(count) {
          var half = count >> 1;
          return { id: rand(1000), style: { width: count }, children: count < 2 ? [] : [element(half), element(count - half - 1)] };
        }
        var model = element(Math.max(size, 16));
        function edit() {
          var parent = model.children[rand(2)].children[rand(2)], old = parent.children[0];
          parent.children[0] = element(old.style.width);
          return old.id + ':' + old.children.map(child => child.id);
        }

        JSON.stringify([trees(), formulas(), ledger()]);
        """;

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) {
        Random random = driver.random(0);
        try (Context context = Context.enter()) {
            context.setLanguageVersion(Context.VERSION_ES6);
            context.setOptimizationLevel(9);
            LiveSet<Scriptable> pages = new LiveSet<>(driver);
            for (int round = 0; round < driver.number("rounds"); round++) {
                String settings = "var seed = " + (1 + random.nextInt(1 << 30)) + ", size = " + driver.number("nodes") + ";";
                Script script = context.compileString(settings + SCRIPT, "round" + round, 1, null);
                if (!script.getClass().getName().contains(".gen.")) throw new IllegalStateException("script was not compiled");
                Scriptable page = context.initStandardObjects();
                driver.check(Context.toString(script.exec(context, page)));
                pages.add(page);
                driver.check(Context.toString(ScriptableObject.callMethod(context, pages.any(), "edit", new Object[0])));
            }
        }
    }
}

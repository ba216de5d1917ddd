// flags: -Xmx32m
// configs: g1
// Math's functions keep to their specification where the C library's do not.
import java.math.*;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

public class MathAccuracy {
    /** Both are within an ulp of the exact result. */
    static void compare(String name, DoubleUnaryOperator fast, DoubleUnaryOperator strict, double[] arguments) {
        int far = 0;
        for (double x : arguments) if (Math.abs(fast.applyAsDouble(x) - strict.applyAsDouble(x)) > 2 * Math.ulp(strict.applyAsDouble(x))) far++;
        System.out.println(name + " is far off " + far + " times");
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        double[] angles = random.doubles(20_000).map(x -> Math.rint(Math.pow(2, 60 * x)) * (Math.PI / 2)).toArray();
        double[] hardest = {0x1.065c829d6873p39, 0x1.69eab0985179bp246, -0x1.4c96c11134d36p578, 0x1.6ac5b262ca1ffp849, 0x1.b951f1572eba5p23};
        System.arraycopy(hardest, 0, angles, 0, hardest.length);
        compare("sin", Math::sin, StrictMath::sin, angles);
        compare("cos", Math::cos, StrictMath::cos, angles);
        compare("tan", Math::tan, StrictMath::tan, angles);

        // log10(x) is 2 atanh((x - 1) / (x + 1)) / ln 10.
        BigDecimal ln10 = new BigDecimal("2.302585092994045684017991454684364");
        MathContext digits = MathContext.DECIMAL128;
        int far = 0;
        for (double x : random.doubles(400, 0.7, 1.4).toArray()) {
            BigDecimal ratio = new BigDecimal(x).subtract(BigDecimal.ONE).divide(new BigDecimal(x).add(BigDecimal.ONE), digits), sum = BigDecimal.ZERO;
            for (int n = 1; n < 30; n += 2) sum = sum.add(ratio.pow(n, digits).divide(BigDecimal.valueOf(n), digits));
            BigDecimal error = sum.add(sum).divide(ln10, digits).subtract(new BigDecimal(Math.log10(x)));
            if (error.abs().doubleValue() > Math.ulp(Math.log10(x))) far++;
        }
        System.out.println("log10 is far off " + far + " times");

        double[] bases = random.doubles(50_000, 0, 100).toArray();
        System.out.println("inexact squares and roots: " + java.util.Arrays.stream(bases).filter(x -> Math.pow(x, 2) != x * x || Math.pow(x, 0.5) != Math.sqrt(x)).count());
        double signalling = Double.longBitsToDouble(0x7ff0000000000001L);
        double[] special = {signalling, Double.NaN, Double.NEGATIVE_INFINITY, -4, -1, -0.0, 0, 0.5, 1, 2, Double.POSITIVE_INFINITY};
        for (double base : special) {
            StringBuilder row = new StringBuilder().append((float) Math.log10(base));
            for (double exponent : special) row.append(' ').append((float) Math.pow(base, exponent));
            System.out.println(row);
        }
    }
}

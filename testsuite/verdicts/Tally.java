/** Fills a small table again and again, with the JIT compiler at work. The argument is how often. */
public class Tally {
  static long fill(long seed) {
    long[] cells = new long[16];
    for (int step = 0; step < 2000; step++) {
      seed = seed * 6364136223846793005L + 1;
      cells[(int) (seed >>> 60)] += step;
    }
    return seed + cells[3];
  }

  public static void main(String[] arguments) {
    long sum = 0;
    for (int round = Integer.parseInt(arguments[0]); round > 0; round--) sum = fill(sum);
    System.out.println(sum);
  }
}

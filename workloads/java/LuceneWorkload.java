import java.util.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.codecs.lucene87.Lucene87Codec;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.IOUtils;

/** Builds in-memory Lucene indexes of generated text, with updates and merges, and searches them. */
public class LuceneWorkload {
    static final int DOCUMENTS = 160;
    static final String[] SYLLABLES = "ba cor den fi gal hu jen ko lam mer no pil qua ros sut tev".split(" ");
    static final String[] ENDINGS = {"", "", "s", "ing", "ed", "ation", "ness"};
    static Random random;
    static Driver driver;
    static byte[] noise;

    public static void main(String[] args) throws Exception {
        driver = new Driver(args);
        driver.iterate(LuceneWorkload::run);
    }

    static void run() throws Exception {
        random = driver.random(0);
        random.nextBytes(noise = new byte[64 * driver.number("attachment_bytes")]);
        LiveSet<DirectoryReader> shards = new LiveSet<>(driver);
        try (Analyzer analyzer = new EnglishAnalyzer()) {
            for (int round = driver.number("rounds"); round > 0; round--) {
                Directory directory = new ByteBuffersDirectory();
                index(directory, analyzer);
                IOUtils.close(shards.add(DirectoryReader.open(directory)).orElse(null));
                search(shards.any(), analyzer);
            }
        }
        IOUtils.close(shards);
    }

    static void index(Directory directory, Analyzer analyzer) throws Exception {
        IndexWriterConfig config = new IndexWriterConfig(analyzer).setMaxBufferedDocs(60)
                .setMergeScheduler(new SerialMergeScheduler()).setMergePolicy(new LogDocMergePolicy())
                .setCodec(new Lucene87Codec(Lucene87Codec.Mode.BEST_COMPRESSION));
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            for (int i = 0; i < DOCUMENTS; i++) {
                int id = i % 10 == 9 ? random.nextInt(i) : i;
                Document document = new Document();
                document.add(new StringField("id", "d" + id, Field.Store.YES));
                document.add(new NumericDocValuesField("order", i));
                document.add(new IntPoint("year", 1900 + random.nextInt(120)));
                document.add(new TextField("title", text(4), Field.Store.YES));
                document.add(new TextField("body", text(20 + random.nextInt(40)), Field.Store.NO));
                document.add(new StoredField("attachment", attachment()));
                writer.updateDocument(new Term("id", "d" + id), document);
            }
            writer.forceMerge(1);
        }
    }

    static void search(DirectoryReader reader, Analyzer analyzer) throws Exception {
        TermsEnum vocabulary = MultiTerms.getTerms(reader, "body").iterator();
        while (vocabulary.next() != null) driver.check(vocabulary.term().utf8ToString() + vocabulary.totalTermFreq());
        IndexSearcher searcher = new IndexSearcher(reader);
        QueryParser parser = new QueryParser("body", analyzer);
        Sort ranking = new Sort(SortField.FIELD_SCORE, new SortField("order", SortField.Type.LONG));
        for (int i = 0; i < driver.number("queries"); i++) {
            Query query = switch (i % 7) {
                case 0 -> parser.parse(text(3));
                case 1 -> parser.parse("+" + word() + " -" + word() + " title:" + word());
                case 2 -> parser.parse("\"" + text(2) + "\"~8");
                case 3 -> parser.parse(word().substring(0, 3) + "*");
                case 4 -> parser.parse(word() + "~1");
                case 5 -> parser.parse("(" + text(2) + ") AND (" + text(2) + ")^2");
                default -> IntPoint.newRangeQuery("year", 1900 + random.nextInt(60), 1960 + random.nextInt(60));
            };
            TopDocs top = searcher.search(query, 4, ranking);
            driver.check(top.totalHits.value);
            for (ScoreDoc hit : top.scoreDocs) {
                Document stored = searcher.doc(hit.doc);
                driver.check(stored.get("id") + stored.get("title"));
            }
        }
    }

    /** Bytes that do not compress, like a picture's. */
    static byte[] attachment() {
        int size = driver.number("attachment_bytes"), start = random.nextInt(noise.length - size);
        return Arrays.copyOfRange(noise, start, start + size);
    }

    static String text(int words) {
        StringJoiner text = new StringJoiner(" ");
        while (words-- > 0) text.add(word());
        return text.toString();
    }

    /** Low-numbered stems are far more frequent than high-numbered ones. */
    static String word() {
        int stem = random.nextInt(1 + random.nextInt(1 + random.nextInt(600)));
        return SYLLABLES[stem & 15] + SYLLABLES[stem >> 4 & 15] + (stem > 255 ? SYLLABLES[stem >> 8] : "")
                + ENDINGS[random.nextInt(ENDINGS.length)];
    }
}

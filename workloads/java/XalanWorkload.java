import java.io.*;
import java.util.*;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.transform.Templates;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.*;
import org.apache.xalan.processor.TransformerFactoryImpl;
import org.apache.xerces.jaxp.DocumentBuilderFactoryImpl;
import org.w3c.dom.*;
import org.xml.sax.InputSource;

/** Threads turn generated XML catalogues into reports with one shared Xalan stylesheet. */
public class XalanWorkload {
    static final int BOOKS = 40;
    static final String STYLESHEET = """
        <xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
          <xsl:output method="xml" omit-xml-declaration="yes"/>
          <xsl:key name="genre" match="book" use="@genre"/>
          <xsl:template match="/catalogue">
            <report books="{count(book)}">
              <xsl:for-each select="book[generate-id() = generate-id(key('genre', @genre)[1])]">
                <xsl:sort select="@genre" data-type="number"/>
                <genre id="{@genre}" value="{sum(key('genre', @genre)/price)}">
                  <xsl:apply-templates select="key('genre', @genre)">
                    <xsl:sort select="price" data-type="number" order="descending"/>
                  </xsl:apply-templates>
                </genre>
              </xsl:for-each>
            </report>
          </xsl:template>
          <xsl:template match="book">
            <entry rank="{position()}" dearer="{count(../book[price &gt; current()/price])}">
              <h><xsl:value-of select="translate(title, 'aeiou', 'AEIOU')"/></h>
              <xsl:call-template name="words"><xsl:with-param name="text" select="normalize-space(title)"/></xsl:call-template>
              <xsl:apply-templates select="chapter"/>
            </entry>
          </xsl:template>
          <xsl:template match="chapter">
            <p><xsl:number format="I. "/><xsl:apply-templates/></p>
          </xsl:template>
          <xsl:template match="em"><b len="{string-length()}"><xsl:copy-of select="node()"/></b></xsl:template>
          <xsl:template name="words">
            <xsl:param name="text"/>
            <xsl:if test="contains($text, ' ')">
              <w><xsl:value-of select="substring-before($text, ' ')"/></w>
              <xsl:call-template name="words"><xsl:with-param name="text" select="substring-after($text, ' ')"/></xsl:call-template>
            </xsl:if>
          </xsl:template>
        </xsl:stylesheet>
        """;

    public static void main(String[] args) throws Exception {
        Driver driver = new Driver(args);
        driver.iterate(() -> run(driver));
    }

    static void run(Driver driver) throws Exception {
        Templates templates = new TransformerFactoryImpl().newTemplates(new StreamSource(new StringReader(STYLESHEET)));
        driver.inParallel(driver.number("threads"), (thread, checksum) -> {
            Random random = driver.random(thread);
            DocumentBuilder parser = new DocumentBuilderFactoryImpl().newDocumentBuilder();
            LiveSet<Node> library = new LiveSet<>(driver);
            for (int i = driver.number("documents"); i > 0; i--) {
                Document catalogue = parser.parse(new InputSource(new StringReader(catalogue(random))));
                for (int edition = driver.number("editions"); edition > 0; edition--) library.add(edition(catalogue, random));
                StringWriter out = new StringWriter();
                templates.newTransformer().transform(new DOMSource(library.any()), new StreamResult(out));
                checksum.add(out);
            }
        });
    }

    /** A copy of the catalogue with one price changed. */
    static Node edition(Document catalogue, Random random) {
        Document copy = (Document) catalogue.cloneNode(true);
        copy.getElementsByTagName("price").item(random.nextInt(BOOKS)).setTextContent(Integer.toString(random.nextInt(5000)));
        return copy;
    }

    static String catalogue(Random random) {
        StringBuilder xml = new StringBuilder("<catalogue>");
        for (int book = 0; book < BOOKS; book++) {
            xml.append("<book genre='").append(random.nextInt(7)).append("'><title>").append(words(random, 4))
                    .append("</title><price>").append(random.nextInt(5000)).append("</price>");
            for (int chapter = 1 + random.nextInt(4); chapter > 0; chapter--)
                xml.append("<chapter>").append(words(random, 5)).append("<em>").append(words(random, 2))
                        .append("</em>&amp; ").append(words(random, 3)).append("</chapter>");
            xml.append("</book>");
        }
        return xml.append("</catalogue>").toString();
    }

    static String words(Random random, int count) {
        StringBuilder text = new StringBuilder();
        while (count-- > 0) text.append(Integer.toString(random.nextInt(1 << 28), 36)).append(' ');
        return text.toString();
    }
}

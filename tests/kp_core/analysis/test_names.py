import pytest

NAMES = """
Fish and Wildlife Service; Centers for Disease Control and Prevention; Bank of America; Marks and Spencer;
Lord of the Rings; Game of Thrones; Rio de Janeiro; Leonardo da Vinci; Habitat for Humanity;
Save the Children; Alexander the Great; Trinidad and Tobago; Johnson and Johnson;
Department of Health and Human Services; Council on Foreign Relations; Ben & Jerry's; Barnes & Noble;
Standard & Poor's; Bed Bath & Beyond; Wendy's; Trader Joe's; Section 230; Article 50; Roe v. Wade;
Brown v. Board of Education; Formula One; General Electric; Queen Elizabeth; iPhone 15; Best Buy;
Call of Duty; Mother's Day; Institute for Fiscal Studies
"""


@pytest.mark.parametrize("name", [name.strip() for name in NAMES.split(";")])
@pytest.mark.parametrize(
    "frame",
    [
        "The report praised {0} on Monday. Analysts expect {0} to grow.",
        "{0} is in the news. Critics of {0} disagree.",
    ],
)
def test_a_name_stays_whole(name, frame, phrases):
    assert {text for text in phrases(frame.format(name)) if text in name} == {name}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Britain and France signed. Critics say Britain and France were slow.", {"Britain", "France"}),
        ("Apple and Google raised prices. We expect Apple and Google to grow.", {"Apple", "Google"}),
        ("They met Senator Bob Dole of Kansas.", {"Bob Dole", "Kansas"}),
        ("She thanked Prime Minister John Howard and coach Shaun Pollock.", {"John Howard", "Shaun Pollock"}),
        ("Shares of the budget airline Ryanair fell.", {"budget airline", "Ryanair"}),
        ("Residents of London complained to Dr Okafor.", {"London", "Okafor"}),
        ("Smith's bicycle is older than Smith thinks.", {"bicycle", "Smith"}),
        ("The judge and the senator left with the minister.", {"judge", "senator", "minister"}),
    ],
)
def test_what_only_stands_beside_a_name_is_no_part_of_it(text, wanted, phrases):
    assert wanted <= phrases(text)


@pytest.mark.parametrize(
    ("text", "key", "mentions"),
    [
        (
            "Jane Smith spoke. Ms Smith left, and Mayor Smith returned.",
            "jane smith",
            ["Jane Smith", "Smith", "Smith"],
        ),
        (
            "The World Health Organization met. The WHO agreed.",
            "world health organization",
            ["World Health Organization", "WHO"],
        ),
        (
            "We use a hidden Markov model (HMM). HMMs are quick.",
            "hidden markov model",
            ["hidden Markov model", "HMM", "HMMs"],
        ),
        (
            "It reads Extensible Markup Language (XML). XML is old.",
            "extensible markup language",
            ["Extensible Markup Language", "XML", "XML"],
        ),
        ("They left South Africa. Africa is large.", "south africa", ["South Africa"]),
    ],
)
def test_a_surname_or_an_acronym_counts_for_its_full_form(text, key, mentions, analyze):
    spans = analyze(text).spans
    assert [text[span.start : span.end] for span in spans if span.key == key] == mentions
    assert len({span.key for span in spans if text[span.start : span.end] in mentions}) == 1


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Add 2 cups flour and 30 ml olive oil.", {"flour", "olive oil"}),
        ("Bake 20 minutes in a hot oven.", {"hot oven"}),
        ("He bought a 12-cup coffee maker and a 65 inch television.", {"coffee maker", "television"}),
        ("It has a 40 per cent market share.", {"market share"}),
        ("They gave 250 milligrams amoxicillin.", {"amoxicillin"}),
        ("The 2 servers run on node.js.", {"servers", "node.js"}),
        ("The 5G network uses 3M tape.", {"5G network", "3M tape"}),
    ],
)
def test_a_unit_is_in_no_phrase(text, wanted, phrases):
    assert phrases(text) == wanted


@pytest.mark.parametrize(
    ("title", "product"),
    [
        ("Men's Running Shoes Lightweight Breathable Size 10", "running shoe"),
        ("Dog Treats Chicken Flavor 16 oz Bag", "dog treat"),
        ("Trash Bags 13 Gallon Drawstring 120 Count", "trash bag"),
        ("Kids Bike Helmet Adjustable Ages 3-8 Blue", "helmet"),
        ("Memory Foam Pillows Queen Size 2 Pack Cooling", "pillow"),
        ("Office Chair Ergonomic Mesh High Back Black", "office chair"),
        ("Face Masks Disposable 3 Ply 50 Pcs", "face mask"),
        ("Cat Litter Clumping Unscented 40 lb", "cat litter"),
    ],
)
def test_a_product_title_keeps_its_product(title, product, extractor):
    assert any(phrase.key.endswith(product) for phrase in extractor.extract(title))

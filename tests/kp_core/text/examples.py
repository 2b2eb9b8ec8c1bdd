"""Texts for each row of the markup table, with the blocks of text that should be left of them."""

EXAMPLES = {
    "terminal colour": [("\x1b[1;32mdisk\x1b[0m full", ["disk full"])],
    "footnote mark or editor's note": [("a reef[citation needed] and bay[^2]", ["a reef[] and bay[]"])],
    "link definition": [('Read it.\n[user_guide]: https://x.test/a "The guide"', ["Read it. []"])],
    "link": [
        ("the [setup guide](https://x.test/a_(b)) or [help page][help]", ["the setup guide or help page"]),
        ("the **[setup _guide_](https://x.test/_a_)** page", ["the setup guide page"]),
    ],
    "emphasis": [("**heat** pump, _air filter_ and `valve`", ["heat pump, air filter and valve"])],
    "front matter": [
        ("---\nlayout: post\ndraft: false\n---\n\nBake it.", ["Bake it."]),
        ("\ufeff---\r\ntitle: Rye bread\r\ntags:\r\n  - food\r\n---\r\nBake it.", ["Rye bread", "Bake it."]),
        ("+++\ndate = 2024-03-02\n\n[extra]\ntoc = true\n+++\nBake it.", ["Bake it."]),
    ],
    "BBCode that holds no prose": [("Run[CODE]x = a[i][/CODE]it [img]a.png[/img]", ["Run", "it"])],
    "BBCode in a sentence": [("[B]chain[/B] lube, [url=https://x.test]wax[/url]", ["chain lube, wax"])],
    "shortcode with attributes": [
        ('Write [contact-form-7 id="1" title="Contact form"] soon', ["Write", "soon"]),
        ("[vc_row][gallery ids=”1,2″ size=large /]Our kites", ["Our kites"]),
    ],
    "shortcode or BBCode that is closed": [
        ('[quote="ferret77"]Which lube?[/quote][list][*]wax[*]oil[/list]', ["Which lube?", "wax", "oil"])
    ],
    "template": [
        ("{{Infobox bird\n| name = X {{small|y}}\n}}A wader", ["[]A wader"]),
        ('Bake {% include note.html %} {{< figure src="a.png" >}}', ["Bake [] []"]),
    ],
    "wiki file or category": [("[[File:a.jpg|thumb|A [[bird]]]]Waders[[Category:Birds]]", ["Waders"])],
    "wiki link": [("eats [[Insect (animal)|insect]]s and [[snail]]s", ["eats insects and snails"])],
    "wiki emphasis": [("the '''marsh''' sandpiper's ''[[nest]]'' site", ["the marsh sandpiper's nest site"])],
    "LaTeX accent": [
        (r"Schr\"odinger, G\"{o}del, Erd\H{o}s, {\'E}cole", ["Schrödinger, Gödel, Erdős, École"]),
        (r"na\"\i ve Fran\c{c}ois Poincar\'e", ["naïve François Poincaré"]),
    ],
    "LaTeX letter": [(r"Gau\ss{} and M{\o}ller", ["Gauß and Møller"])],
    "LaTeX formula or listing": [(r"so \begin{align*}x &= \frac{a}{b}\end{align*} holds", ["so", "holds"])],
    "LaTeX formula in a sentence": [(r"in $O(n \log n)$ time", ["in [] time"])],
    "LaTeX comment": [("\\emph{Halos}\n% check the figure\nform", ["Halos form"])],
    "LaTeX command on prose": [(r"cold \textit{\textbf{dark} matter} halos", ["cold dark matter halos"])],
    "LaTeX font switch": [(r"{\em weak} lensing", ["weak lensing"])],
    "LaTeX heading": [(r"\subsection*{Dark halos}Stars form", ["Dark halos", "Stars form"])],
    "LaTeX command on a label or file": [(r"halos \citep[p.~3]{a,b} in \eqref{eq:x}", ["halos [] in []"])],
    "any other LaTeX command": [(r"an \alert{open problem}", ["an open problem"])],
    "mail headers": [
        (
            "Return-Path: <a@x.test>\nReceived: from mx\n\tby host\nFrom: Dana\nSubject: Fwd: Water leak\n"
            "X-Mailer: Apple Mail\n\nThe pipe burst.",
            ["Water leak", "The pipe burst."],
        ),
        (
            "<p><b>From:</b> Robin<br><b>Sent:</b> Monday<br><b>Subject:</b> Boiler</p><p>It leaks.</p>",
            ["Boiler", "It leaks."],
        ),
    ],
    "line before a forwarded mail": [
        ("Yes.\n---------- Forwarded message ---------\nIt fell.", ["Yes.", "It fell."]),
        ("Yes.\n\nBegin forwarded message:\n\nIt fell.", ["Yes.", "It fell."]),
    ],
    "line before a quoted mail": [
        ("Yes.\n\nOn Tue, Mar 5, 2024 at 9:14 AM Robin <r@x.test>\nwrote:\n\nIt fell.", ["Yes.", "It fell."]),
        ("Yes.\n> Robin Park wrote:\n> It fell.", ["Yes.", "It fell."]),
    ],
    "greeting": [("Dear Mr. Park,\nThe pipe burst.", ["The pipe burst."])],
    "signature": [
        ("It leaks.\n\nThanks,\nSam Park\nNetwork Engineer | Acme\n+1 555 0100", ["It leaks."]),
        (
            "It leaks.\r\n-- \r\nSam Park\r\nAcme Ltd.\r\n\r\nP.S. Bring tape.",
            ["It leaks.", "P.S. Bring tape."],
        ),
        ("Yours sincerely\nSam\n\nThe valve is in the cellar.", ["The valve is in the cellar."]),
    ],
    "signature on one line": [("It leaks. Best regards, Sam Park", ["It leaks."])],
    "mail program's signature": [("It leaks.\n\nSent from my Samsung Galaxy smartphone.", ["It leaks."])],
    "legal notice": [
        (
            "It leaks.\n\nThis email and its attachments are confidential\nand intended solely for the "
            "addressee.\n\nThink before you print this email.\n\nIt still leaks.",
            ["It leaks.", "It still leaks."],
        ),
        ("It leaks.\nDISCLAIMER\nIf you are not the intended recipient, delete it.", ["It leaks."]),
        ("It leaks. If this message reached you in error, notify the sender.", ["It leaks."]),
    ],
    "cookie notice": [
        ("This site uses cookies for analytics. By staying you agree. Prune roses.", ["Prune roses."])
    ],
    "label of an advertisement or a skip link": [
        ("Skip to main content\nFerries stop.\nADVERTISEMENT\nCrews talk.", ["Ferries stop.", "Crews talk."])
    ],
    "quotation marks at the start of a line": [("> the database\n> > backup", ["the database backup"])],
    "subtitle header": [("WEBVTT - talk\nKind: captions\n\nNOTE by a tool\nof ours\n\nHello", ["Hello"])],
    "subtitle cue": [
        (
            "1\n00:00:01,000 --> 00:00:03,000\nJOHN: The timing\n\n2\n00:00:03,000 --> 00:00:05,000\nbelt\n\n"
            "3\n00:00:05,000 --> 00:00:07,000\n[engine revs]\n",
            ["The timing belt"],
        ),
        ("a heat\r\n\r\nintro\r\n00:01.000 --> 00:03.000 line:0 align:start\r\npump", ["a heat pump"]),
        ("0:00:01.000,0:00:03.000\na heat\n\n0:00:03.000,0:00:05.000\npump", ["a heat pump"]),
    ],
    "subtitle timing or voice": [("<v Roger Bing>heat<00:00:04.000> pump", ["heat pump"])],
    "sound": [("Well [upbeat music] then (Laughter) so [inaudible 00:01]", ["Well", "then", "so"])],
    "speaker": [
        (
            "Ann Wong: Hello.\nBob: It\nfailed.\nDr. Lee: Why?\nAnn Wong: Heat.",
            ["Hello.", "It failed.", "Why?", "Heat."],
        ),
        ("[00:01] HOST: Rain?\n[00:04] GUEST: Yes.\n[00:09] HOST: Good.", ["Rain?", "Yes.", "Good."]),
    ],
    "speaker in subtitles": [("00:01.000 --> 00:03.000\n- Why?\n- MARY: Heat.", ["- Why?", "Heat."])],
    "numbered speaker": [("Speaker 1: Rain?\nSPEAKER_02: Yes.", ["Rain?", "Yes."])],
    "hesitation": [("Uh, compost uhh bins need erm air mm-hmm", ["compost bins need air"])],
    "hesitation that is a word in German and Portuguese": [
        ("um so er we sell and um rent", ["so we sell and rent"])
    ],
    "citation": [
        ("Mites (van der Berg & Smith, 2020, pp. 3-4) spread", ["Mites [] spread"]),
        ("Mites (see Li and Wu 2018; O'Neil 2001a) spread [Ito et al. 1999]", ["Mites [] spread []"]),
    ],
    "citation among others": [("Bees (Okafor, 2019) and mites (Ito, 2020)", ["Bees [] and mites []"])],
    "authors in a sentence": [("as Okafor et al. (2019) show", ["as [] (2019) show"])],
    "dateline with an agency": [
        ("SAN JOSE, Calif., March 3, 2024 /PRNewswire/ -- Acme grew.", ["Acme grew."]),
        ("Fish news\n\nOSLO (NTB) – Salmon rose.", ["Fish news", "Salmon rose."]),
    ],
    "credit to a news agency": [
        ("Paris (AFP) - Wine fell.", ["Wine fell."]),
        ("AP - Oil rose.", ["Oil rose."]),
        ("Oil climbs (Reuters)", ["Oil climbs"]),
    ],
    "dateline": [("LAKE FOREST, Ill. -- The team lost its star.", ["The team lost its star."])],
    "page number": [("Sleep helps.\n\nPage 2 of 9\n\n- 3 -\n", ["Sleep helps."])],
    "word broken by a hyphen and a blank line": [("a heat ex-\n\nchanger", ["a heat ex- changer"])],
    "repost": [("RT @newsdesk: Smoke closes schools", ["Smoke closes schools"])],
    "chat abbreviation": [("omg heat pumps lol", [", heat pumps ,"])],
    "hashtag": [
        (
            "#AirQuality #heat_pumps #NASAArtemis #WorldCup2022",
            ["#Air Quality #heat pumps #NASA Artemis #World Cup 2022"],
        )
    ],
}


def blocks(text):
    """The paragraphs of a text, with single spaces."""
    return [" ".join(block.split()) for block in text.split("\n\n") if block.strip()]

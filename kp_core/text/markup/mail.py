"""What stands around the body of a mail."""

from kp_core.text.edits import BREAK
from kp_core.text.markup.patterns import (
    AFTER_LINE_START,
    CAPITAL,
    END,
    LABEL_CUE,
    LINE,
    LINE_CUE,
    NAME,
    NEXT_LINE,
)
from kp_core.text.markup.table import Row

_HEADERS = (
    "From|To|Cc|Bcc|Date|Sent|Subject|Reply-To|Return-Path|Received|Delivered-To|Message-ID|MIME-Version"
)
_FOLDED = r".*+(?:\n[ \t]{1,20}+\S.*+){0,20}+"  # A header may go on over indented lines.
_SUBJECT = r"(?i:subject): *+(?:(?i:re|fwd?|aw): *+)*+(?P<keep>.*+)"
_OTHER_HEADERS = (
    r"Importance|Attachments|Sender|References|Organization|Newsgroups|Lines|[A-Z]\w*+(?:-\w++)++"
)
_SIGN_OFF = (
    r"(?i:(?:(?:with )?(?:kind|best|warm|many|all the|thanks (?:and|&))(?:est)? )?"
    r"(?:regards|wishes|thanks|thank you|best|cheers|warmly|respectfully)(?: again| in advance)?"
    r"|(?:yours )?(?:sincerely|faithfully|truly)(?: yours)?)"
)
# A name, a job title or an address is short, and unlike a sentence has no three words in lower case.
_CONTACT = (
    rf"(?!(?:{_HEADERS}): |P\.?S\b|(?:Hi|Hello|Dear) |.{{0,80}}? [a-z]++ [a-z]++ [a-z])[^\n]{{1,80}}+(?=\n)"
)
_CONTACTS = rf"(?:{NEXT_LINE}{_CONTACT}){{0,6}}+"
_THIS_MAIL = r"\b(?:this (?:e-?mail|electronic|message|communication|transmission)|you are not the)"
_ADDRESSEE = (
    r"intended (?:only|solely|for the|recipient)|addressee|named recipient|(?:notify|contact) the sender"
    r"|unauthori[sz]ed (?:use|review|disclosure|copying|distribution)"
)
_SECRECY = r"confidential|privileged|prohibited|in error|by mistake|you are not the"
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t\r>]{0,9}\n))"
_SHORT_LINE_CUE = rf"{LINE_CUE}[ABCKMRSTWY][a-z &]*[A-Z]*[a-z]*[,!][\r ]*\n"
_DASHES_CUE = rf"{LINE_CUE}--"

MAIL = (
    Row(
        "mail headers",
        [LABEL_CUE],
        rf"{LINE}(?=(?i:{_HEADERS}): )"
        rf"(?:(?:{NEXT_LINE})?(?:{_SUBJECT}|(?:(?i:{_HEADERS})|{_OTHER_HEADERS}):{_FOLDED})){{2,200}}+",
        put=BREAK,
        needs=r"\n[ \t>]{0,40}(?:Subject: |(?:From|To): .{0,200}@)",
    ),
    Row(
        "line before a forwarded mail",
        [_DASHES_CUE, r"\nBegin f"],
        rf"{LINE}(?:-{{2,20}}+ ?(?i:(?:original|forwarded) message) ?-{{2,20}}+|Begin forwarded message:)",
        put=BREAK,
    ),
    Row(
        "line before a quoted mail",
        [r"wrote:[\r ]*\n"],
        rf"{AFTER_LINE_START}(?:On (?=.{{0,30}}\d).{{6,120}}?(?:\n.{{0,80}}?)?"
        rf"|{NAME}(?: {NAME}){{0,3}}(?: <\S{{3,80}}>)?)\s?wrote:{END}",
        put=BREAK,
        reach=160,
    ),
    Row(
        "greeting",
        [rf"{LINE_CUE}[HD][ie][ lay][lr ]* *[\w .]*[,!:]"],
        rf"{LINE}(?:Hi|Hello|Hey|Dear)(?: (?:{NAME}|all|team|there)){{1,3}}[,!:]{END}",
        put=BREAK,
    ),
    Row(
        "signature",
        [_SHORT_LINE_CUE, rf"{LINE_CUE}[BCKMRSTY][a-z]* *[RrTt]*[a-z]*[\r ]*\n", _DASHES_CUE],
        rf"{LINE}(?:--|{_SIGN_OFF}[,!.]?){NEXT_LINE}{NAME}(?:,? {NAME}){{0,3}}+{END}{_CONTACTS}",
        put=BREAK,
    ),
    Row(
        "signature on one line",
        [r"egards, [A-Z]"],
        rf"\b(?:(?:Kind|Best|Warm) [Rr]|R)egards,(?: {CAPITAL}\w{{0,20}}+){{1,2}}",
        put=BREAK,
        reach=60,
    ),
    Row(
        "mail program's signature",
        [r"Sent [fv][ri]", r"Get Outlook"],
        rf"(?<![^\n>.!?] )(?:Sent (?:from|via) (?:my |the )?(?=\w?[A-Z]|mobile|phone)|Get Outlook for )"
        rf"[^\n.,]{{1,40}}+\.?{END}",
        put=BREAK,
        needs=r"Sent (?:from my|\w+ .{0,20}(?:Mail|Outlook|phone))|Get Outlook",
    ),
    Row(
        "legal notice",
        [
            r"This [emct][-meorl][amse]",
            r"The [ic][no][fn][ot][re]",
            r"If [yt][oh][ui][ s][ ahr][raem]",
            LABEL_CUE,
            r"[CD][OoIi][NnSs][FfCc][IiLl][DdAa]",
        ],
        rf"(?i)(?:{LINE}|(?<!\w )\b)(?=(?:[\w ]{{1,40}}[:\n]\s{{0,4}})?[^.\n]{{0,60}}?{_THIS_MAIL})"
        rf"(?={_IN_PARAGRAPH}{{0,300}}?(?:{_ADDRESSEE}))(?={_IN_PARAGRAPH}{{0,300}}?(?:{_SECRECY}))"
        rf"{_IN_PARAGRAPH}{{1,2000}}+"
        rf"(?:\s{{1,9}}+(?=.{{0,80}}?{_THIS_MAIL}){_IN_PARAGRAPH}{{1,2000}}+)*+",
        put=BREAK,
    ),
    Row("quotation marks at the start of a line", [r"\n *>"], r"\n {0,3}+>[> ]{0,40}+", put="\n"),
)

"""The table of markup: each row says what to drop, and what to keep of it.

Most repeats in its patterns are possessive (`*+`, `{0,9}+`), so that a failed match is not tried again
shorter. That keeps the time linear in the length of the text.
"""

from kp_core.text.markup.latex import LATEX
from kp_core.text.markup.mail import MAIL
from kp_core.text.markup.press import PRESS
from kp_core.text.markup.speech import POSTS, TRANSCRIPTS
from kp_core.text.markup.table import Table
from kp_core.text.markup.web import MARKDOWN, NOTICES, SHORTCODES, WIKI

MARKUP = Table(*SHORTCODES, *WIKI, *MARKDOWN, *NOTICES, *LATEX, *MAIL, *TRANSCRIPTS, *PRESS, *POSTS)

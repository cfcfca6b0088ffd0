"""English words that the clean-up steps look for, in lower case."""

# A chat preamble agrees ("Sure!", "Of course,") and then presents the answer ("Here is the essay:").
AGREEING_WORDS = "sure certainly absolutely okay ok alright".split()
AGREEING_PAIR = ("of", "course")
PRESENTING_WORDS = "here here's below".split()

# The heading of a reference list, as a regular expression, and every word that it can begin with.
REFERENCE_HEADING = (
    r"references?(?: list| cited)?|bibliography|(?:works?|literature) (?:cited|consulted)"
    r"|sources|citations|endnotes|footnotes|further reading"
)
REFERENCE_HEADING_STARTS = (
    "reference references bibliography work works literature sources citations endnotes footnotes further"
).split()
REFERENCE_HEADING_PREFIX = "selected |list of "  # a regular expression too

BYLINE_START = "by "  # opens the author's line under a title

# What can stand in the brackets of a note mark besides numbers and letters, as a regular expression.
NOTE_LABEL = r"(?:note|nb|n|fn) ?\d{1,3}|[a-z ]{1,25} needed|(?:by |according to )?(?:whom?|when|where|which|why)\?"
# A raised digit after these is a power. So is one after a word of one or two letters.
POWER_BASES = "sin cos tan log exp sec min chi eta inch inches foot feet metre metres meter meters mile miles".split()

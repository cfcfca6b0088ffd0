"""English function words by class. A word with several uses stands under its most common one."""

# Each class has a name, a description for explanations, and its words.
CLASSES = (
    ("article", "articles", "the a an"),
    ("demonstrative", "pointing words (this, those)", "this that these those such"),
    (
        "quantifier",
        "words of quantity (some, many)",
        "all another any both each either enough every few fewer half least less little many more most much other"
        " others own same several some various whole one two",
    ),
    ("first_singular", "the first person singular (I, my)", "i me my mine myself i'm i've i'd i'll"),
    ("first_plural", "the first person plural (we, our)", "we us our ours ourselves we're we've we'll let's"),
    ("second_person", "the second person (you, your)", "you your yours yourself you're you've you'll you'd"),
    ("third_singular", "he, she and their forms", "he him his himself he's she her hers herself she's"),
    ("third_plural", "they and its forms", "they them their theirs themselves they're they've"),
    ("impersonal", "it, there and their forms", "it its itself it's that's there there's here"),
    (
        "indefinite",
        "indefinite pronouns (someone, anything)",
        "anybody anyone anything anywhere everybody everyone everything everywhere somebody someone something"
        " somewhere else",
    ),
    (
        "question_word",
        "question and relative words (who, which)",
        "who whom whose which what when where why how whatever whenever wherever whoever what's",
    ),
    (
        "preposition",
        "prepositions",
        "of to in for on with at by from as into about over after before between through throughout during against"
        " among amid across along around above below behind beneath beside beyond despite down except inside like near"
        " off onto out outside past per regarding toward towards under unlike up upon via within without",
    ),
    ("coordinator", "joining words (and, but)", "and but or so yet"),
    (
        "subordinator",
        "words that open a dependent clause (because, although)",
        "because although though while whilst whereas if unless until since once whether than",
    ),
    (
        "auxiliary",
        "forms of be, have, do and get",
        "be am is are was were been being have has had having do does did doing done get gets got",
    ),
    ("modal", "modal verbs (can, should)", "can could may might must shall should will would ought"),
    (
        "negation",
        "negations",
        "not no never none nobody nothing neither nor cannot can't don't doesn't didn't isn't aren't wasn't weren't"
        " won't wouldn't couldn't shouldn't haven't hasn't hadn't",
    ),
    (
        "connective",
        "linking adverbs (however, moreover)",
        "also however therefore thus hence moreover furthermore additionally consequently nevertheless nonetheless"
        " meanwhile instead otherwise besides similarly likewise accordingly overall finally ultimately thereby"
        " further indeed anyway first firstly secondly lastly",
    ),
    (
        "degree",
        "words of degree and focus (very, only)",
        "very too quite rather really just only even almost nearly somewhat fairly pretty highly especially"
        " particularly simply merely well",
    ),
    (
        "hedge",
        "words of doubt and certainty (perhaps, certainly)",
        "perhaps maybe probably possibly likely actually certainly generally mostly",
    ),
    (
        "time",
        "adverbs of time and place (now, often)",
        "now then again already always often sometimes usually ever still soon later ago away back together",
    ),
    ("interjection", "interjections (oh, yes)", "oh yes yeah okay please"),
)

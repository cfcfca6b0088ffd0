"""English words that decide whether a full stop ends a sentence. All are in lower case, without the last stop."""

# Their full stop never ends a sentence.
INNER_ABBREVIATIONS = (
    "mr mrs ms mx dr drs prof profs mt rev revd hon gen col capt cpt lt lieut sgt cpl pvt maj adm cmdr brig sen gov "
    "pres supt insp atty messrs mme mlle fr v vs cf viz approx appr incl excl esp e.g i.e a.k.a w.r.t www"
).split()
# Their full stop ends a sentence only before one of the SENTENCE_OPENERS. So does that of "U.S." or of an initial.
ABBREVIATIONS = (
    "inc ltd corp co jr sr esq bros dept depts univ assn assoc inst govt natl intl mfg st ste ft ave blvd rd hwy bldg "
    "al ibid eds edn jan feb aug sept oct nov dec tues thurs fri calif fla mich conn tenn ariz okla wis "
    "sp spp subsp misc resp avg asst b.sc m.sc m.phil d.phil"
).split()
# Their full stop ends a sentence before any capitalised word, except the TIME_WORDS.
FINAL_ABBREVIATIONS = "etc a.m p.m b.c b.c.e c.e oz lb lbs hr hrs yr yrs mins secs tsp tbsp qt sq ff".split()
TIME_WORDS = (
    "monday tuesday wednesday thursday friday saturday sunday january february march april may june july august "
    "september october november december jan. feb. aug. sept. oct. nov. dec. eastern central mountain pacific"
).split()
# These are abbreviations only before a number, as in "No. 5" or "Rom. 8:28".
NUMBER_ABBREVIATIONS = (
    "no nos nr fig figs eq eqs eqn p pp pg vol vols ch chap chs sec sect art arts para paras ref refs tab tbl ca c "
    "ver vv op pt ext tel apt rm est max app ex exp thm prop def alg suppl stat reg rs "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "exod lev num deut josh judg kgs chron neh ps psa prov eccl isa jer ezek hos zech mal matt mk lk jn rom cor gal "
    "eph phil thess tim heb jas"
).split()
# These are abbreviations only before a word in lower case, as in "5 min. later".
UNIT_ABBREVIATIONS = "min max sec wk wks mo mos gal doz pkg var ed est dist temp eg ie".split()

# After these, a single capital is a label and not an initial, as in "vitamin C."
LABELLED_WORDS = (
    "vitamin vitamins plan appendix annex exhibit figure table section part type class grade group option point "
    "hepatitis model phase level category column row block room gate platform series size letter team generation"
).split()
ROMAN_NUMERALS = "ii iii iv vi vii viii ix xi xii".split()

# A full stop before these, with no space, is part of a name such as "Node.js".
NAME_ENDINGS = (
    "com org net edu gov io ai co uk de info js ts py rb cpp java php html htm css json xml yaml yml toml ini cfg md "
    "txt csv tsv pdf doc docx xls xlsx ppt pptx png jpg jpeg gif svg mp3 mp4 wav zip gz tar exe dll sh sql log"
).split()

# Words that often open a sentence and are seldom part of a name.
SENTENCE_OPENERS = (
    "the a an this that these those it he she they we i you there here his her its their our my your "
    "it's that's there's here's he's she's they're we're you're i'm i've i'd i'll we've we'll let's don't "
    "what when where which who why how whether whatever many most some few several all both each every any another "
    "other others such much more none no not nobody nothing nearly almost one two three everyone everybody "
    "everything someone something anyone people and but or nor so yet if as because although though while whereas "
    "since unless until once in on at for by with without from to of after before during despite among between "
    "over under through about according unlike like within across against given based using "
    "however then now later soon today yesterday tomorrow still also thus hence therefore moreover furthermore "
    "meanwhile instead nevertheless nonetheless otherwise indeed perhaps maybe sometimes often even only just "
    "finally additionally similarly consequently unfortunately fortunately ultimately eventually recently currently "
    "overall besides afterwards next last yes please thank thanks is are was "
    "were does did has have had can could would "
    "should"
).split()
# "At 5 p.m." is not yet a sentence.
TIME_PREPOSITIONS = "at by around about after before from until since in on".split()

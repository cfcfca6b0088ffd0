"""English words that decide whether a full stop ends a sentence. All are in lower case, without the last stop."""

# Their full stop never ends a sentence.
INNER_ABBREVIATIONS = (
    "mr mrs ms dr prof st mt rev hon gen col capt lt sgt sen gov messrs mme vs cf viz approx e.g i.e"
).split()
# Their full stop ends a sentence only before one of the SENTENCE_OPENERS.
ABBREVIATIONS = "etc inc ltd corp co jr sr bros dept univ ave blvd al ibid eds jan feb aug sept oct nov dec".split()
# These are abbreviations only before a number, as in "No. 5".
NUMBER_ABBREVIATIONS = "no nos fig figs eq eqs p pp vol vols ch sec art ref tab ca mar apr jun jul sep".split()

SENTENCE_OPENERS = (
    "the a an this that these those it he she they we i you there but and however in on at for if when "
    "what his her their our my so then as"
).split()

"""A few invented studies."""


def trial(pmid, title, year, methods, results, conclusion="The evidence is limited to one clinic.", **more):
    summary = f"BACKGROUND: Smoking harms health.\nMETHODS: {methods}\nRESULTS: {results}\nCONCLUSIONS: {conclusion}"
    url = f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
    fields = {"title": title, "organization": "Invented Trials", "published": str(year), "url": url, "summary": summary}
    return {"external_id": str(pmid), **fields, **more}


STUDIES = [
    trial(
        9001,
        "Text messages for smoking cessation in adults: a randomized trial",
        2011,
        "A total of 420 adult smokers were randomized to text messages or usual care.",
        "The mean age was 41 years. Abstinence at six months was higher with text messages than with usual care"
        " (odds ratio 2.10, 95% CI 1.30 to 3.40; p = 0.002). Weight gain did not differ between groups (p = 0.61).",
        "Text messages increased abstinence.",
    ),
    trial(
        9002,
        "Hypnosis for smoking cessation in adults: a randomized trial",
        2012,
        "We randomly assigned 96 smokers to hypnosis or relaxation.",
        "There was no significant difference in abstinence between the groups (14% vs 12%, p = 0.70).",
    ),
    trial(
        9003,
        "Vouchers for smoking cessation in adolescents: a randomized trial",
        2010,
        "In all, 210 students were randomized to vouchers or leaflets.",
        "Craving was significantly higher with leaflets than with vouchers (p = 0.01).",
    ),
    trial(
        9004,
        "Cycling and smoking cessation in adolescents: a cohort study",
        2013,
        "This cohort study included 1,800 adolescents.",
        "Cycling was associated with higher abstinence (OR 1.40, 95% CI 1.10-1.80).",
    ),
    trial(
        9005,
        "Acupuncture for smoking cessation: study protocol for a randomized trial",
        2014,
        "Smokers will be randomized to acupuncture or sham.",
        "Abstinence is expected to be higher with acupuncture.",
    ),
    trial(
        9006,
        "Magnets for smoking cessation",
        2015,
        "We enrolled 12 smokers.",
        "Abstinence was 100% with magnets.",
        organization="Wellness Weekly",
        url="https://pubmed.ncbi.nlm.nih.gov.example.org/9006/",
    ),
    {
        "external_id": "mm0001",
        "title": "Measles Vaccination Coverage Among Children — Ohio, 2001",
        "organization": "MMWR",
        "published": "2002-03-01",
        "summary": "Measles vaccination coverage was 61% in 1990 (1). A telephone survey was conducted in 2001.\n"
        "Overall, measles vaccination coverage increased from 85.2% in 2000 to 91.4% in 2001.\n"
        "The findings in this report are subject to at least two limitations. First, doses were reported by parents."
        " Second, coverage was 2% lower in homes without telephones.",
    },
    trial(
        9008,
        "Weekly text messages for smoking cessation in adults: a randomized trial",
        2009,
        "We randomly assigned 300 smokers to messages or usual care. The outcome was continuous abstinence (CA).",
        "Of 900 smokers who were screened, 300 were enrolled. CA did not differ between the groups (9% vs 8%, p = 0.8)."
        " Among women, abstinence rates were higher with messages than with usual care (p = 0.04).",
    ),
]

-- One query a line. Each is accepted, and gives the same rows on every kind of database.
SELECT * FROM reports
SELECT * FROM findings
SELECT * FROM recommendations
SELECT * FROM objectives
SELECT * FROM passages
SELECT * FROM keywords
SELECT * FROM report_keywords
SELECT * FROM report_tags
select ID, Title from REPORTS R where R.Year > 2011;
SELECT title FROM reports LIMIT 7
SELECT year, title FROM reports ORDER BY year DESC LIMIT 5 OFFSET 2
SELECT title FROM reports ORDER BY year NULLS FIRST, length(title) FETCH FIRST 4 ROWS ONLY
SELECT DISTINCT auditor FROM reports LIMIT ALL
SELECT id FROM findings WHERE text LIKE '%a;b%' OR text LIKE '%update%' -- ; DROP TABLE reports
SELECT id FROM findings WHERE text LIKE '%overpaid%'
SELECT id FROM findings WHERE text ILIKE '%OVERPAID%' AND text NOT ILIKE '%zinc%'
SELECT id FROM findings WHERE text ILIKE '%ÉCOLE%'
SELECT id FROM findings WHERE lower(text) LIKE '%école%' AND upper(text) ILIKE lower('%ZINC%')
SELECT id FROM findings WHERE text LIKE '%:b%' OR text LIKE '%o''clock%'
SELECT id FROM findings WHERE text LIKE '%C:\new%'
SELECT id FROM findings WHERE text LIKE '%100!%%' ESCAPE '!'
SELECT id FROM findings WHERE contains(text, 'Zinc') AND NOT starts_with(text, 'Z') OR ends_with(text, ' 2')
SELECT id FROM findings WHERE regexp_matches(text, '(?i)\b(overpaid|zinc)\b')
SELECT id FROM findings WHERE regexp_matches(text, 'ZINC', 'i') AND regexp_full_match(text, '.*[a-z]+ \d')
SELECT regexp_extract(text, '([a-z]+) (\d)', 1), regexp_extract(text, 'Z\w+'), regexp_replace(text, '[aeiou]', '-', 'g') FROM findings
SELECT lower(title), upper(title), trim(title), left(title, 3), right(title, 3), substring(title, 2, 4), strpos(title, 'in') FROM reports
SELECT split_part(published, '-', 2), replace(title, 'in', 'of'), concat(state, '/', year), concat_ws(' ', state, year), title || id FROM reports
SELECT min(title), max(title), any_value(state), count(DISTINCT state), count_if(year > 2011), bool_or(year = 2011), bool_and(year = 2011) FROM reports
SELECT sum(amount), avg(amount), round(avg(amount), 2), median(amount), stddev(amount), quantile_cont(amount, 0.25), quantile_disc(amount, 0.5) FROM findings
SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY amount) AS high FROM findings
SELECT id, id / 4, id // 4, id % 4, id / 0, amount / 3, abs(-id), floor(amount), ceil(amount), CAST(amount AS BIGINT) FROM findings
SELECT sqrt(id), power(id, 2), ln(id), log(id), sign(-id), trunc(id / 3), greatest(id, year), least(id, 9) FROM reports
SELECT state, round(100.0 * count(*) / (SELECT count(*) FROM reports), 1) AS share FROM reports GROUP BY 1 ORDER BY share DESC
SELECT year, count(*) FILTER (WHERE state = 'Ohio') AS ohio, avg(id) FROM reports GROUP BY ALL ORDER BY ALL DESC
SELECT year AS y, count(*) AS n FROM reports GROUP BY y HAVING n > 1 ORDER BY n + 1 DESC
SELECT year, string_agg(DISTINCT state, ', '), string_agg(title, '|' ORDER BY id DESC), string_agg(id, ',') FROM reports GROUP BY year
SELECT state, string_agg(DISTINCT year, ', '), string_agg(title, '|') FILTER (WHERE id > 10) FROM reports GROUP BY state
SELECT state, array_agg(id) FROM reports GROUP BY state
SELECT id, year > 2012 AS recent, state IS NULL, CASE WHEN year < 2012 THEN 'early' WHEN year < 2016 THEN 'Middle' END FROM reports
SELECT DISTINCT CASE WHEN year < 2012 THEN 'early' ELSE 'Late' END AS period FROM reports
SELECT coalesce(state, 'none'), nullif(year, 2011), if(year > 2011, 1, 0), state IS DISTINCT FROM 'Ohio' FROM reports
SELECT try_cast(published AS INTEGER), try_cast(published AS DATE), CAST(year AS TEXT), CAST(left(published, 4) AS INTEGER) FROM reports
SELECT CURRENT_DATE, today(), year(CURRENT_DATE), extract(month FROM now()), CAST(CURRENT_DATE - INTERVAL 1 YEAR AS DATE)
SELECT id FROM reports WHERE try_cast(published AS DATE) > CURRENT_DATE - INTERVAL 5 YEAR
SELECT strftime(CAST(published AS DATE), '%Y/%m'), date_diff('day', CAST(published AS DATE), DATE '2020-01-01'), quarter(CAST(published AS DATE)) FROM reports WHERE length(published) = 10
SELECT id, row_number() OVER (PARTITION BY state ORDER BY year), rank() OVER (ORDER BY year), lag(title) OVER (ORDER BY year), sum(id) OVER (ORDER BY year) FROM reports
SELECT state, count(*), row_number() OVER (ORDER BY count(*) DESC), sum(count(*)) OVER () FROM reports GROUP BY state
SELECT report_id, text FROM findings QUALIFY row_number() OVER (PARTITION BY report_id ORDER BY amount DESC) = 1 ORDER BY amount DESC LIMIT 6
SELECT DISTINCT state, rank() OVER (ORDER BY year) AS place FROM reports QUALIFY place > 1 LIMIT 5
SELECT DISTINCT ON (state) state, title FROM reports ORDER BY state, year DESC
WITH a AS (SELECT * FROM findings), b AS (SELECT report_id, count(*) AS n FROM a GROUP BY 1), c AS (SELECT * FROM b WHERE n > 1) SELECT * FROM c
WITH reports AS (SELECT id, title FROM reports), findings AS (SELECT * FROM Reports) SELECT * FROM findings
WITH reports AS (SELECT 5 AS id, FALSE AS hidden) SELECT f.text FROM findings f JOIN reports r ON f.report_id <= r.id
WITH users(id, name) AS (SELECT id, title FROM reports) SELECT name FROM users
SELECT reports.text FROM findings AS reports JOIN reports AS findings ON findings.id = reports.report_id
SELECT r.id, f.id FROM reports r LEFT JOIN findings f ON f.report_id = r.id
SELECT report_id, f.text, c.text FROM findings f FULL JOIN recommendations c USING (report_id)
SELECT r.id, (SELECT count(*) FROM findings f WHERE f.report_id = r.id) FROM reports r WHERE NOT EXISTS (SELECT 1 FROM passages p WHERE p.report_id = r.id)
SELECT text FROM findings UNION SELECT text FROM recommendations ORDER BY text DESC LIMIT 9
(SELECT id FROM reports LIMIT 2) UNION ALL (SELECT id FROM findings ORDER BY amount DESC LIMIT 2)
SELECT id FROM reports EXCEPT SELECT report_id FROM findings
(SELECT id FROM reports) LIMIT 3
SELECT * FROM (SELECT state FROM reports LIMIT 6) AS few
SELECT v.name, r.title FROM (VALUES (1, 'b'), (2, 'B'), (5, 'a')) AS v(id, name) JOIN reports r USING (id)
SELECT count(*) FROM reports WHERE id IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) AND id NOT IN (2, 3) AND year BETWEEN 2011 AND 2015
SELECT k.text, count(*) FROM keywords k JOIN report_keywords l ON l.keyword_id = k.id GROUP BY k.text
SELECT r.id, t.value FROM reports r LEFT JOIN report_tags t ON t.report_id = r.id AND t.kind = 'state' AND t.value IN ('Ohio', 'Iowa')
SELECT r.id FROM reports r LEFT JOIN report_tags t ON t.report_id = r.id WHERE t.kind = 'state' OR t.value = 'Medicaid'
SELECT count(*) FROM report_tags WHERE kind = 'nothing'
SELECT * EXCLUDE (text, page) FROM main.findings
SELECT sum(year > 2000), bool_or(year > 2000) FROM reports
SELECT max_by(title, year), min_by(title, year), arg_max(state, year), arg_min(id, state), mode(state), mode(year) FROM reports
SELECT state, max_by(external_id, year) AS latest, mode(year), min_by(year + 1, title) FILTER (WHERE id > 3 OR id = 1) FROM reports GROUP BY ALL ORDER BY latest
SELECT mode() WITHIN GROUP (ORDER BY year DESC), mode(title) FILTER (WHERE id > 4), max_by(year > 2012, id) FROM reports
SELECT max_by(text, amount), mode(amount) FROM findings WHERE id < 0

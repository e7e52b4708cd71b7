SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alert_version (
    version integer NOT NULL
);
CREATE TABLE public.alerts (
    id text NOT NULL COLLATE pg_catalog."C",
    key_name text NOT NULL COLLATE pg_catalog."C",
    group_id text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    state integer NOT NULL,
    urgency integer NOT NULL,
    triage_at bigint NOT NULL,
    pass_on_at bigint NOT NULL,
    progress bytea NOT NULL,
    message bytea NOT NULL
);
CREATE TABLE public.api_keys (
    folded_name text NOT NULL COLLATE pg_catalog."C",
    secret_hash text NOT NULL COLLATE pg_catalog."C",
    settings text NOT NULL COLLATE pg_catalog."C",
    revoked_at bigint
);
CREATE TABLE public.budget_leases (
    scope integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    period text NOT NULL COLLATE pg_catalog."C",
    unit integer NOT NULL,
    spool_id text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    amount bigint NOT NULL,
    reserved bigint NOT NULL,
    expires bigint NOT NULL
);
CREATE TABLE public.budget_notices (
    scope integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    period text NOT NULL COLLATE pg_catalog."C",
    unit integer NOT NULL,
    size bigint NOT NULL,
    percent integer NOT NULL,
    spool_id text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL
);
CREATE TABLE public.budget_spend (
    scope integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    day text NOT NULL COLLATE pg_catalog."C",
    tokens bigint NOT NULL,
    nano_usd bigint NOT NULL
);
CREATE TABLE public.budget_version (
    version integer NOT NULL
);
CREATE TABLE public.chat_version (
    version integer NOT NULL
);
CREATE TABLE public.conversations (
    owner text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    title text NOT NULL COLLATE pg_catalog."C",
    local_only boolean NOT NULL,
    turn_count integer NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    holder text NOT NULL COLLATE pg_catalog."C",
    held_until bigint NOT NULL
);
CREATE TABLE public.forced_level (
    level integer NOT NULL
);
CREATE TABLE public.handoff_version (
    version integer NOT NULL
);
CREATE TABLE public.handoffs (
    receipt text NOT NULL COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    resolved_at bigint NOT NULL,
    state integer NOT NULL,
    message bytea NOT NULL
);
CREATE TABLE public.intake_version (
    version integer NOT NULL
);
CREATE TABLE public.keys_version (
    version integer NOT NULL
);
CREATE TABLE public.knowledge_clock (
    revision bigint NOT NULL
);
CREATE TABLE public.knowledge_deletions (
    revision bigint NOT NULL,
    document_id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.knowledge_documents (
    id text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    conversation_id text NOT NULL COLLATE pg_catalog."C",
    playbook boolean NOT NULL,
    model_derived boolean NOT NULL,
    local_only boolean NOT NULL,
    title text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    format integer NOT NULL,
    passage_count integer NOT NULL,
    first_revision bigint NOT NULL,
    revision bigint NOT NULL,
    created_at bigint NOT NULL,
    updated_at bigint NOT NULL,
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.knowledge_passages (
    id bigint NOT NULL,
    document_id text NOT NULL COLLATE pg_catalog."C",
    heading text NOT NULL COLLATE pg_catalog."C",
    body text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.knowledge_vectors (
    passage_id bigint NOT NULL,
    model text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE public.knowledge_version (
    version integer NOT NULL
);
CREATE TABLE public.ledger_folds (
    folds bigint NOT NULL
);
CREATE TABLE public.ledger_inbox (
    spool_id text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL,
    attempts bytea NOT NULL
);
CREATE TABLE public.ledger_nodes (
    name text NOT NULL COLLATE pg_catalog."C",
    parent text NOT NULL COLLATE pg_catalog."C",
    first_time bigint NOT NULL,
    last_time bigint NOT NULL,
    size bigint NOT NULL,
    is_block boolean NOT NULL,
    requests bytea,
    tally bytea NOT NULL,
    attempts bytea
);
CREATE TABLE public.ledger_version (
    version integer NOT NULL
);
CREATE TABLE public.notify_version (
    version integer NOT NULL
);
CREATE TABLE public.outbox (
    id bigint NOT NULL,
    channel text NOT NULL COLLATE pg_catalog."C",
    page text NOT NULL COLLATE pg_catalog."C",
    urgent boolean NOT NULL,
    created_at bigint NOT NULL,
    due_at bigint NOT NULL,
    tries integer NOT NULL,
    parts_sent integer NOT NULL,
    message bytea NOT NULL
);
CREATE TABLE public.outbox_ids (
    latest bigint NOT NULL
);
CREATE TABLE public.rate_draws (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    calls bigint NOT NULL,
    expires bigint NOT NULL
);
CREATE TABLE public.rate_routers (
    id text NOT NULL COLLATE pg_catalog."C",
    expires bigint NOT NULL
);
CREATE TABLE public.rate_version (
    version integer NOT NULL
);
CREATE TABLE public.spools (
    id text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    place bigint NOT NULL
);
CREATE TABLE public.telegram_conversations (
    chat bigint NOT NULL,
    thread bigint NOT NULL,
    message_id bigint NOT NULL
);
CREATE TABLE public.telegram_inbox (
    chat bigint NOT NULL,
    message_id bigint NOT NULL,
    thread bigint NOT NULL,
    received_at bigint NOT NULL,
    tries integer NOT NULL,
    message bytea
);
CREATE TABLE public.telegram_version (
    version integer NOT NULL
);
CREATE TABLE public.turns (
    owner text NOT NULL COLLATE pg_catalog."C",
    conversation text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    answered boolean NOT NULL,
    message bytea NOT NULL
);
CREATE TABLE public.work_lease_version (
    version integer NOT NULL
);
CREATE TABLE public.work_leases (
    name text NOT NULL COLLATE pg_catalog."C",
    router text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);
COPY public.alert_version (version) FROM stdin;
1
\.
COPY public.alerts (id, key_name, group_id, created_at, updated_at, state, urgency, triage_at, pass_on_at, progress, message) FROM stdin;
al_nh337trrmk6ej6xokschmo64qz	值班 bot	c9a842e877179145a782940c11650ef43cfba4486251791e6d791717e8966d50	1799034800866890	1799034800866890	1	2	0	0	\\x7b2263616c6c6572223a7b224e616d65223a22e580bce78fad20626f74222c2241646d696e223a747275652c225072696f72697479223a302c2252504d223a3630302c2254617267657473223a6e756c6c2c224c6f63616c4f6e6c79223a66616c73652c22416c6c6f77436c6f7564223a6e756c6c2c22427564676574223a7b224461696c79546f6b656e73223a6e756c6c2c224d6f6e74686c79546f6b656e73223a6e756c6c2c224461696c79555344223a6e756c6c2c224d6f6e74686c79555344223a32357d7d2c22726f756e64223a312c227472696573223a312c2272657472795f6174223a22303030312d30312d30315430303a30303a30305a227d	\\x0a1d616c5f6e683333377472726d6b36656a36786f6b7363686d6f3634717a120ae580bce78fad20626f741a13436865636b6f75744c6174656e63794869676822075741524e494e4728013a150a08636865636b6f757418003a075741524e494e4742a4020a06666972696e6712130a07736572766963651208636865636b6f757412110a03706f64120a636865636b6f75742d3012200a09616c6572746e616d651213436865636b6f75744c6174656e63794869676812130a08736576657269747912077761726e696e6712110a096e616d657370616365120473686f701a320a0773756d6d617279122754686520703939206c6174656e6379206f6620636865636b6f75742069732061626f7665203273220c08a5d2e1d9061080eba5c3022a3a34333638363536333662366637353734346336313734363536653633373934383639363736383633363836353633366236663735373432643330322a687474703a2f2f70726f6d6574686575732e6578616d706c652f67726170683f67302e657870723d7570480150015ae9020802123b416c6c207468726565207265706c6963617320617265206865616c74687920616e642074686520726f6c6c6f757420697320636f6d706c6574652e1a3b416c6c207468726565207265706c6963617320617265206865616c74687920616e642074686520726f6c6c6f757420697320636f6d706c6574652e3a137177656e322e353a37622d696e73747275637440014aa70108091249080212260a1161666665637465645f736572766963657311000000000000e03f1a08636865636b6f7574121d0a076d65747269637311333333333333d33f1a074c6174656e637920011a137177656e322e353a37622d696e7374727563743229436f6d706c6578697479203220676f657320746f207177656e322e353a37622d696e7374727563742e512b8716d9cef7ef3f580162065472696167656205616c657274521c7265715f326638666335326162666462336434653766386433313861620c08b0afecd9061088aeb2b203620c08b0afecd9061090e2ae9d036a0c08b0afecd90610bce3ae9d03
\.
COPY public.api_keys (folded_name, secret_hash, settings, revoked_at) FROM stdin;
值班 bot	70d2da1c268fe3f075dad7d157a6213ee936d3cdb5ba02010d1b0ee761ed4b4c	{"name":"值班 bot","role":"admin","rpm":600,"monthly_usd":25,"create_time":"2027-01-04T03:53:20Z"}	\N
retired	7e599a9203f226d5ba4d24a6d2c86289fb15555e845577dd5a42e2b2d7abf6f9	{"name":"retired","role":"caller","create_time":"2027-01-04T03:53:20Z"}	1799034800
\.
COPY public.budget_leases (scope, name, period, unit, spool_id, turn, amount, reserved, expires) FROM stdin;
2	值班 bot	2027-01	2	PCWYGKA2LKWR5BDY24A63CSQ4S	1799034802718636728	781243750	0	1799034811862569792
\.
COPY public.budget_notices (scope, name, period, unit, size, percent, spool_id, turn) FROM stdin;
\.
COPY public.budget_spend (scope, name, day, tokens, nano_usd) FROM stdin;
1	ollama	2027-01-04	317	0
1	paid	2027-01-04	28	200000
2	值班 bot	2027-01-04	28	200000
\.
COPY public.budget_version (version) FROM stdin;
1
\.
COPY public.chat_version (version) FROM stdin;
1
\.
COPY public.conversations (owner, id, title, local_only, turn_count, created_at, updated_at, holder, held_until) FROM stdin;
值班 bot	night	list the pods in payments	t	2	1799034800807680	1799034802760643		0
\.
COPY public.forced_level (level) FROM stdin;
1
\.
COPY public.handoff_version (version) FROM stdin;
1
\.
COPY public.handoffs (receipt, created_at, resolved_at, state, message) FROM stdin;
ho_6owekr6c4bt2pimtqulhm6zole	1799034800949212	1799034800957110	3	\\x0a1d686f5f366f77656b7236633462743270696d7471756c686d367a6f6c6510031a1c7265715f306661656463316639303665386561313562373939396164220ae580bce78fad20626f742a127265737461727420746865206c6564676572380140025a086f70657261746f72620c08b0afecd90610a4a7cfc4037205446f6e652e7a0c08b0afecd90610e6b4b1c803
ho_vpn6x4kxe6ifeemv2z7lwr35pu	1799034800970435	0	1	\\x0a1d686f5f76706e3678346b786536696665656d76327a376c77723335707510011a1c7265715f343231306534366637323232663134626136336630663864220ae580bce78fad20626f742a12726f6c6c206261636b20636865636b6f7574380640025a086f70657261746f72620c08b0afecd90610c5dadece03
\.
COPY public.intake_version (version) FROM stdin;
1
\.
COPY public.keys_version (version) FROM stdin;
1
\.
COPY public.knowledge_clock (revision) FROM stdin;
2
\.
COPY public.knowledge_deletions (revision, document_id) FROM stdin;
\.
COPY public.knowledge_documents (id, fingerprint, digest, owner, conversation_id, playbook, model_derived, local_only, title, source, format, passage_count, first_revision, revision, created_at, updated_at, body) FROM stdin;
p4ukhfwk32zzfi5esttxcclre4	3c13f66e19f6ea9eeb1d9508927bfc06103d78e5c3642c2fdb52c20c75698d71	3c13f66e19f6ea9eeb1d9508927bfc06103d78e5c3642c2fdb52c20c75698d71	值班 bot		t	f	f	Quokka queue		1	1	1	1	1799034800774963	1799034800774963	# Draining\nScale the quokka workers to six. 先擴容再排空。
\.
COPY public.knowledge_passages (id, document_id, heading, body) FROM stdin;
1	p4ukhfwk32zzfi5esttxcclre4	Draining	Scale the quokka workers to six. 先擴容再排空。
\.
COPY public.knowledge_vectors (passage_id, model, revision, vector) FROM stdin;
1	nomic-embed-text	2	\\x0000000000400000004000000000000000000000000040000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000004000000000000040007f000000000000000000000000000000000000000040000000000000000000000000000000000000000000000000000000000000000040000000000000000000000000000000000000000000000000000000000000004000000000000000004000000000000000000000000000000000000040000000400000000000000000000000000000000000000000000000000000000000000000004000000000000000000000000000000000000000004000000000
\.
COPY public.knowledge_version (version) FROM stdin;
1
\.
COPY public.ledger_folds (folds) FROM stdin;
1
\.
COPY public.ledger_inbox (spool_id, place, attempts) FROM stdin;
PCWYGKA2LKWR5BDY24A63CSQ4S	1799034802718637225	\\xfb01f065f9010a1c7265715f36333332336638393665303966333735336365353833623010011a0c08b1afecd90610eae6ba9703220ae580bce78fad20626f7428013204706169643a11636c617564652d736f6e6e65742d352d354211636c617564652d736f6e6e65740113004a052c54520f3132372e302e302e313a3336343631620c0807100d49f06d40036a1030623164373634393862666665343033720c3930303937626432613731308001018801019a010510c9e5fa02a20106080a28123003b2013208c09a0c181c220a323032372d30312d303432137177656e322e353a37622d696e73747275637438c0e5f3ffffffffffff01
\.
COPY public.ledger_nodes (name, parent, first_time, last_time, size, is_block, requests, tally, attempts) FROM stdin;
1.0	2027-01-04T03:00:00Z	1799034800798400807	1799034800909950159	5	t	\\xad1a412176b87a5d76b87a5dd1e8a8bbd1e8a8bb	\\x9603f0493f220ae580bce78fad20626f74280232066f6c6c616d613a106e6f6d69632d656d6265642d74657874520f3132372e302e302e313a3436353137580162020807a38002020e02025a220a1d47000115474c137177656e322e353a37622d696e7374727563745a4a000cb20115324e2f0020a780020282011e0202faab001c09a3800202220202eeab0009ab00096eab0014e2021e02023bea56010c23022a02	\\xe108f058c2010a1c7265715f65653063356639323638313239346635323766373565313110011a0c08b0afecd90610a7c2dafc02220ae580bce78fad20626f74280232066f6c6c616d613a106e6f6d69632d656d6265642d746578744a421200f05b520f3132372e302e302e313a34363531375801620218016a1030623164373634393862666665343033720c3930303937626432613731308801019a010510a6c4c301a201020815b201101815220a323032372d30312d30342801c8010dc45833633133623736303233313637646562613133643163351dc414ba8eec880322fec40032c400200908071002402a520196cb00240410ecf21ea20102080701ca04072232ca0000fe318e5eca0004021a318e0ce7eaf78e36ca00040132318e50137177656e322e353a37622d696e737472756374424e1500004a4e15004ea901a6e500088001012db33ccae28405a201040841280fb20125185036eb0000324e7b0000cc2d005c3266386663353261626664623364346537663864333138613dca0c86e7dcae360001ee8e02458e300d08091002407d4880105202019ece0108ccdc2121ce001121ce001136e300048302499862ce0039ce0ccff9f2b136ce00fece016ece01b6e90031d2280410f8d814a2010508b10121d20c2618c00136f00052d301
2027-01-04		1799034800798400807	1799034800909950159	5	f	\N	\\x9603f0465a220ae580bce78fad20626f74280132066f6c6c616d613a137177656e322e353a37622d696e737472756374520f3132372e302e302e313a3436353137580162020807b20115324e2f0024a780020282011e02023f326400000215643c106e6f6d69632d656d6265642d7465785a61002009a38002022202025a324700000115474e7c00005252ab000409b26aab0014e2021e02023b326400b6ab000823022afeeb001c07a38002020e0202	\N
2027-01-04T03:00:00Z	2027-01-04	1799034800798400807	1799034800909950159	5	f	\N	\\x9603f0493f220ae580bce78fad20626f74280232066f6c6c616d613a106e6f6d69632d656d6265642d74657874520f3132372e302e302e313a3436353137580162020809a38002022202025a220a1d47000115474c137177656e322e353a37622d696e7374727563745a4a000cb20115324e2f0024a7800202e2021e02023beaab000c23022a02faeb001c07a38002020e0202eeeb0009eb00076eeb001082011e0202	\N
\.
COPY public.ledger_version (version) FROM stdin;
1
\.
COPY public.notify_version (version) FROM stdin;
1
\.
COPY public.outbox (id, channel, page, urgent, created_at, due_at, tries, parts_sent, message) FROM stdin;
\.
COPY public.outbox_ids (latest) FROM stdin;
0
\.
COPY public.rate_draws (id, name, calls, expires) FROM stdin;
2UM63DIC4WQACODT7JRMLCJUD6	key 值班 bot	1	1799034860826202404
V6JQKSOVUVXHOI7P3QUP5KWPT3	key 值班 bot	2	1799034861905354232
VIR2QI5RIQ7FKCRCTLYVTLTYY5	key 值班 bot	2	1799034861969871002
CYSKZF6S2SJBLOSPNE4XP2LSNW	key 值班 bot	1	1799034861851792578
\.
COPY public.rate_routers (id, expires) FROM stdin;
PCWYGKA2LKWR5BDY24A63CSQ4S	1799034831744042962
\.
COPY public.rate_version (version) FROM stdin;
1
\.
COPY public.spools (id, turn, place) FROM stdin;
PCWYGKA2LKWR5BDY24A63CSQ4S	1799034802718636728	1799034802718637225
\.
COPY public.telegram_conversations (chat, thread, message_id) FROM stdin;
\.
COPY public.telegram_inbox (chat, message_id, thread, received_at, tries, message) FROM stdin;
\.
COPY public.telegram_version (version) FROM stdin;
1
\.
COPY public.turns (owner, conversation, number, answered, message) FROM stdin;
值班 bot	night	1	t	\\x080112196c6973742074686520706f647320696e207061796d656e74731a3b416c6c207468726565207265706c6963617320617265206865616c74687920616e642074686520726f6c6c6f757420697320636f6d706c6574652e22137177656e322e353a37622d696e7374727563742801321c7265715f653363313362373630323331363764656261313364316335420c08b0afecd9061092c8d09403
值班 bot	night	2	t	\\x0802120f616e6420696e2062696c6c696e673f1a3b416c6c207468726565207265706c6963617320617265206865616c74687920616e642074686520726f6c6c6f757420697320636f6d706c6574652e22137177656e322e353a37622d696e7374727563742801321c7265715f633961326638613366616431306338663838626435366266420c08b2afecd90610dc8ecaea02
\.
COPY public.work_lease_version (version) FROM stdin;
1
\.
COPY public.work_leases (name, router, token, expires_at) FROM stdin;
\.
ALTER TABLE ONLY public.alert_version
    ADD CONSTRAINT alert_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (folded_name);
ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_secret_hash_key UNIQUE (secret_hash);
ALTER TABLE ONLY public.budget_leases
    ADD CONSTRAINT budget_leases_pkey PRIMARY KEY (scope, name, period, unit, spool_id);
ALTER TABLE ONLY public.budget_notices
    ADD CONSTRAINT budget_notices_pkey PRIMARY KEY (scope, name, period, unit, size, percent);
ALTER TABLE ONLY public.budget_spend
    ADD CONSTRAINT budget_spend_pkey PRIMARY KEY (scope, name, day);
ALTER TABLE ONLY public.budget_version
    ADD CONSTRAINT budget_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.chat_version
    ADD CONSTRAINT chat_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (owner, id);
ALTER TABLE ONLY public.handoff_version
    ADD CONSTRAINT handoff_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.handoffs
    ADD CONSTRAINT handoffs_pkey PRIMARY KEY (receipt);
ALTER TABLE ONLY public.intake_version
    ADD CONSTRAINT intake_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.keys_version
    ADD CONSTRAINT keys_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.knowledge_deletions
    ADD CONSTRAINT knowledge_deletions_pkey PRIMARY KEY (revision);
ALTER TABLE ONLY public.knowledge_documents
    ADD CONSTRAINT knowledge_documents_fingerprint_owner_key UNIQUE (fingerprint, owner);
ALTER TABLE ONLY public.knowledge_documents
    ADD CONSTRAINT knowledge_documents_first_revision_key UNIQUE (first_revision);
ALTER TABLE ONLY public.knowledge_documents
    ADD CONSTRAINT knowledge_documents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.knowledge_documents
    ADD CONSTRAINT knowledge_documents_revision_key UNIQUE (revision);
ALTER TABLE ONLY public.knowledge_passages
    ADD CONSTRAINT knowledge_passages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.knowledge_vectors
    ADD CONSTRAINT knowledge_vectors_pkey PRIMARY KEY (passage_id, model);
ALTER TABLE ONLY public.knowledge_version
    ADD CONSTRAINT knowledge_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.ledger_inbox
    ADD CONSTRAINT ledger_inbox_pkey PRIMARY KEY (spool_id, place);
ALTER TABLE ONLY public.ledger_nodes
    ADD CONSTRAINT ledger_nodes_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.ledger_version
    ADD CONSTRAINT ledger_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.notify_version
    ADD CONSTRAINT notify_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rate_draws
    ADD CONSTRAINT rate_draws_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rate_routers
    ADD CONSTRAINT rate_routers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.rate_version
    ADD CONSTRAINT rate_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.spools
    ADD CONSTRAINT spools_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.telegram_conversations
    ADD CONSTRAINT telegram_conversations_pkey PRIMARY KEY (chat, thread);
ALTER TABLE ONLY public.telegram_inbox
    ADD CONSTRAINT telegram_inbox_pkey PRIMARY KEY (chat, message_id);
ALTER TABLE ONLY public.telegram_version
    ADD CONSTRAINT telegram_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (owner, conversation, number);
ALTER TABLE ONLY public.work_lease_version
    ADD CONSTRAINT work_lease_version_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.work_leases
    ADD CONSTRAINT work_leases_pkey PRIMARY KEY (name);
CREATE INDEX alerts_by_age ON public.alerts USING btree (updated_at);
CREATE INDEX alerts_by_group ON public.alerts USING btree (group_id, created_at);
CREATE INDEX alerts_by_key ON public.alerts USING btree (key_name, created_at, id);
CREATE INDEX alerts_by_time ON public.alerts USING btree (created_at, id);
CREATE INDEX alerts_to_pass_on ON public.alerts USING btree (urgency DESC, pass_on_at) WHERE (pass_on_at > 0);
CREATE INDEX alerts_to_triage ON public.alerts USING btree (urgency DESC, created_at, triage_at) WHERE (triage_at > 0);
CREATE INDEX conversations_by_age ON public.conversations USING btree (updated_at);
CREATE INDEX conversations_by_owner ON public.conversations USING btree (owner, updated_at, id);
CREATE INDEX handoffs_by_state ON public.handoffs USING btree (state, resolved_at);
CREATE INDEX handoffs_by_time ON public.handoffs USING btree (created_at, receipt);
CREATE INDEX knowledge_passages_by_document ON public.knowledge_passages USING btree (document_id, id);
CREATE INDEX knowledge_vectors_by_revision ON public.knowledge_vectors USING btree (model, revision);
CREATE INDEX ledger_blocks_by_age ON public.ledger_nodes USING btree (last_time) WHERE is_block;
CREATE INDEX ledger_children ON public.ledger_nodes USING btree (parent);
CREATE INDEX outbox_by_age ON public.outbox USING btree (created_at);
CREATE INDEX outbox_by_page ON public.outbox USING btree (channel, page, id);
CREATE INDEX outbox_by_turn ON public.outbox USING btree (channel, urgent DESC, id);
CREATE INDEX rate_draws_by_name ON public.rate_draws USING btree (name, expires);
CREATE INDEX telegram_inbox_by_age ON public.telegram_inbox USING btree (received_at);
CREATE INDEX telegram_inbox_waiting ON public.telegram_inbox USING btree (chat, thread, message_id) WHERE (message IS NOT NULL);
ALTER TABLE ONLY public.knowledge_passages
    ADD CONSTRAINT knowledge_passages_document_id_fkey FOREIGN KEY (document_id) REFERENCES public.knowledge_documents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.knowledge_vectors
    ADD CONSTRAINT knowledge_vectors_passage_id_fkey FOREIGN KEY (passage_id) REFERENCES public.knowledge_passages(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_owner_conversation_fkey FOREIGN KEY (owner, conversation) REFERENCES public.conversations(owner, id) ON DELETE CASCADE;

-- Version 1. A change is a further file, which schema.go runs on older databases.
-- A column named game holds an id and a version, as names.go writes them.

CREATE TABLE format (magic text NOT NULL, version integer NOT NULL);
INSERT INTO format VALUES ('MGPG', 0);

-- A host may write only while its row is here, and locks the row with each write.
CREATE TABLE hosts (
	id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	addr      text NOT NULL,
	key       bytea NOT NULL,
	session   text NOT NULL, -- the application_name of the connections that lock rows
	expires   timestamptz NOT NULL,
	seq       bigint NOT NULL DEFAULT 0, -- of its last write
	gateway   boolean NOT NULL,
	draining  boolean NOT NULL,
	rooms     bigint NOT NULL,
	max_rooms bigint NOT NULL,
	games     text[] NOT NULL,
	loads     boolean NOT NULL,
	retired   text[] NOT NULL
) WITH (fillfactor = 10);

CREATE FUNCTION require_turn(rows_matched bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	IF rows_matched = 0 THEN
		RAISE EXCEPTION 'the host has lost its lease, or has made this write already';
	END IF;
END $$;

-- Rooms that are running, or still have tokens or notices.
CREATE TABLE rooms (
	id       text PRIMARY KEY,
	host     bigint REFERENCES hosts ON DELETE SET NULL,
	game     text NOT NULL,
	code     text,
	finished boolean NOT NULL DEFAULT false,
	notes    bytea, -- these three are laid out as a data folder's files
	notices  bytea,
	trial    bytea,
	started  timestamptz NOT NULL DEFAULT clock_timestamp()
) WITH (fillfactor = 70);
CREATE INDEX ON rooms (host);
CREATE INDEX ON rooms (code) WHERE code IS NOT NULL;

-- The rooms of each host that are running their games on probation, with their trials.
CREATE UNLOGGED TABLE playing (host bigint PRIMARY KEY REFERENCES hosts ON DELETE CASCADE, rooms text[], trials bytea[]);

CREATE TABLE seats (
	room      text REFERENCES rooms ON DELETE CASCADE,
	player    integer,
	token     bytea, -- SHA-256, as is the next
	user_hash bytea,
	reserved  boolean NOT NULL,
	since     timestamptz NOT NULL DEFAULT clock_timestamp(),
	PRIMARY KEY (room, player)
);
CREATE INDEX ON seats (token) WHERE token IS NOT NULL;
CREATE INDEX ON seats (user_hash) WHERE user_hash IS NOT NULL;

-- A recording is its chunks, and then its pieces in its host's batches.
CREATE TABLE batches (host bigint, seq bigint, pieces bytea NOT NULL, PRIMARY KEY (host, seq));
ALTER TABLE batches ALTER pieces SET STORAGE EXTERNAL; -- they last only seconds
CREATE TABLE chunks (room text, start bigint, data bytea NOT NULL, PRIMARY KEY (room, start));

-- Recordings that no longer change.
CREATE TABLE recordings (
	room     text PRIMARY KEY,
	complete boolean NOT NULL,
	size     bigint NOT NULL,
	filed    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON recordings (filed);

-- What games save. The hash is of the game's id and the key.
CREATE TABLE storage (hash bytea PRIMARY KEY, game_id bytea NOT NULL, key bytea NOT NULL, value bytea NOT NULL);

CREATE TABLE lobbies (game text PRIMARY KEY, host bigint NOT NULL REFERENCES hosts ON DELETE CASCADE);

CREATE SEQUENCE rounds;
CREATE TABLE codes (
	code    text PRIMARY KEY,
	game    text NOT NULL,
	params  bytea[] NOT NULL, -- a key, its value, the next key
	people  integer NOT NULL,
	played  boolean NOT NULL,
	round   bigint NOT NULL, -- 0 while nobody may gather under it
	expires timestamptz NOT NULL
);

-- Rooms that have come from a data folder, and must not come again.
CREATE TABLE imported (room text PRIMARY KEY);

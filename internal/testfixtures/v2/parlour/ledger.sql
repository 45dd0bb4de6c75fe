CREATE TABLE public.parlour_chips (
    name text NOT NULL,
    won bigint NOT NULL
);
CREATE TABLE public.parlour_seats (
    name text NOT NULL,
    room text NOT NULL,
    won bigint
);
CREATE TABLE public.parlour_settled (
    room text NOT NULL
);
INSERT INTO public.parlour_chips VALUES ('house', -20);
INSERT INTO public.parlour_chips VALUES ('v', 60);
INSERT INTO public.parlour_chips VALUES ('w', -40);
INSERT INTO public.parlour_seats VALUES ('house', 'old', -20);
INSERT INTO public.parlour_seats VALUES ('v', 'old', 60);
INSERT INTO public.parlour_seats VALUES ('w', 'old', -40);
INSERT INTO public.parlour_seats VALUES ('ann', 'ended', NULL);
INSERT INTO public.parlour_seats VALUES ('bob', 'ended', NULL);
INSERT INTO public.parlour_seats VALUES ('ann', 'lost', NULL);
INSERT INTO public.parlour_settled VALUES ('old');
ALTER TABLE ONLY public.parlour_chips
    ADD CONSTRAINT parlour_chips_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.parlour_seats
    ADD CONSTRAINT parlour_seats_pkey PRIMARY KEY (name, room);
ALTER TABLE ONLY public.parlour_settled
    ADD CONSTRAINT parlour_settled_pkey PRIMARY KEY (room);

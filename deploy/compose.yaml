# Put the tokens in a file named `tokens` beside this one, readable by uid 10001, and run
# `docker compose up --detach`. `docker compose kill -s HUP` rereads them.
services:
  pogd:
    build: ..
    restart: unless-stopped
    ports:
      - "127.0.0.1:8080:8080"
    volumes:
      - data:/var/lib/pogd
    secrets:
      - tokens
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:

secrets:
  tokens:
    file: ./tokens

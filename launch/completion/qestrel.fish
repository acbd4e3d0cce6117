function __qestrel_offers
    set -l word (commandline --current-token)
    qestrel --complete (commandline --tokenize --current-process --cut-at-cursor)[2..] "$word" 2>/dev/null
end
complete --command qestrel --condition 'count (__qestrel_offers) >/dev/null' --no-files --arguments '(__qestrel_offers)'

// The formats whose one file holds both sides: FORMAT(its reader, the endings of its files' names).

FORMAT(read_mo, ".mo", ".gmo")
FORMAT(read_po, ".po")
FORMAT(read_xml_corpus, ".tmx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff", ".xml")

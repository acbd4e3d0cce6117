// Every kind of model. Each is defined in its own file of this folder.

ARCHITECTURE(kBert)
ARCHITECTURE(kBidirectional)
ARCHITECTURE(kEnsemble)
ARCHITECTURE(kRnn)
ARCHITECTURE(kTranslator)

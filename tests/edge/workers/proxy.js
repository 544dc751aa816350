// The guard with its default settings, before an origin.

import { guard } from "sniffgate";

export default {
  fetch: (request) => guard(request, fetch),
};

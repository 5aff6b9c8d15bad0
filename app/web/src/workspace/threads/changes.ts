import { ref } from 'vue'

/** Counts what this tab has done to the person's threads, so that the list is loaded again. */
export const threadChanges = ref(0)

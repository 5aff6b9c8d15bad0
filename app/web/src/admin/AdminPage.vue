<script setup lang="ts">
import { computed } from 'vue'
import PageFrame from '../components/PageFrame.vue'
import LinkTabs from '../consoles/LinkTabs.vue'
import { hintOf, titleOf } from './configuration/kinds'
import { tabsBeside } from './sections'

/** A page's title and hint, and tabs for the other pages of its section. */
const { name } = defineProps<{ name: string; wide?: boolean }>()
const links = computed(() => tabsBeside(name).map((page) => ({ to: `/admin/${page}`, label: titleOf(page) })))
</script>

<template>
  <PageFrame :title="titleOf(name)" :hint="hintOf(name)" :wide>
    <template v-if="$slots.actions" #actions><slot name="actions" /></template>
    <LinkTabs v-if="links.length > 1" :label="titleOf(name)" :links />
    <slot />
  </PageFrame>
</template>

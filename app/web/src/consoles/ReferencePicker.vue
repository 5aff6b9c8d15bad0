<script setup lang="ts">
import { ElOption, ElSelect } from 'element-plus'
import { computed, ref, watch } from 'vue'
import { useLoaded } from '../api/loading'
import { explain } from '../wording'
import { language } from '../wording/language'
import type { Source } from './references'
import { t } from './wording'

const { source } = defineProps<{ source: Source; multiple?: boolean; placeholder?: string }>()
const chosen = defineModel<string | string[] | null>()
const typed = ref<string>()
const held = computed(() => [chosen.value ?? []].flat())

// Nothing is asked for until there is something to show.
const wanted = computed(() => typed.value ?? (held.value.length ? '' : undefined))
const found = useLoaded(async () => (wanted.value === undefined ? [] : source.find(wanted.value)))
watch(language, found.reload)
const choices = computed(() => {
  const offered = found.value ?? []
  const others = typed.value ? [] : held.value.filter((value) => !offered.some((one) => one.value === value))
  return [...offered, ...others.map((value) => ({ value, label: source.label(value) }))]
})
</script>

<template>
  <ElSelect
    v-model="chosen"
    :multiple
    :placeholder="placeholder ?? t('choose')"
    :value-on-clear="null"
    :no-data-text="found.error ? explain(found.error) : t('noMatch')"
    :filter-method="(text: string) => (typed = text)"
    :reserve-keyword="false"
    filterable
    clearable
    @visible-change="typed = ''"
  >
    <ElOption v-for="choice in choices" :key="choice.value" v-bind="choice" />
  </ElSelect>
</template>

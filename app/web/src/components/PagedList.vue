<script setup lang="ts" generic="Item">
import { ElButton } from 'element-plus'
import type { Paged } from '../api/loading'
import { t } from '../wording'
import WhenLoaded from './WhenLoaded.vue'

defineProps<{ paged: Paged<Item> }>()
defineSlots<{ default(props: { items: Item[] }): unknown; empty?(): unknown }>()
</script>

<template>
  <WhenLoaded v-slot="{ value: page }" :loaded="paged">
    <slot v-if="page.items.length" :items="page.items" />
    <slot v-else name="empty" />
    <ElButton v-if="page.next" text @click="paged.more">{{ t('more') }}</ElButton>
  </WhenLoaded>
</template>
